find_package(CLI11 REQUIRED)

barrier_add_executable(barrier-tool)
barrier_add_folders(barrier-tool)
add_executable(barrier::tool ALIAS barrier-tool)
target_link_libraries(barrier-tool
  PRIVATE barrier::launch barrier::process barrier::report CLI11::CLI11)
# CLI11 runs once, and takes far longer to optimize than to run.
set_source_files_properties(options.cpp PROPERTIES
  COMPILE_DEFINITIONS BARRIER_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
if(MSVC)
  target_sources(barrier-tool PRIVATE ${PROJECT_SOURCE_DIR}/platform/windows/program.manifest)
elseif(WIN32)
  enable_language(RC)
  target_sources(barrier-tool PRIVATE ${PROJECT_SOURCE_DIR}/platform/windows/program.rc)
endif()
