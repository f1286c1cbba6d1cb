find_package(SPIRV-Tools REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
barrier_add_library(sync ${sources})
target_link_libraries(barrier_sync PUBLIC barrier::format PRIVATE SPIRV-Tools-static)
# The layer takes only the accesses, and the Recorder nothing that reads a trace.
barrier_compile_in_groups(barrier_sync
  "(uses|spirv_module|shader_values|stored_addresses|table_candidates)"
  "/(adviser|check|levels|optimize|reorder|rewritten|shared_layouts|shuffle|site_outcome|stripped|verifier|waste_log)")
