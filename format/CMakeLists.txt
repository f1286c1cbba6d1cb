find_package(FlatBuffers REQUIRED)
# Debian's static one can't go into a shared library, which an engine may well be.
set(flatbuffers flatbuffers::flatbuffers)
if(TARGET flatbuffers::flatbuffers_shared)
  set(flatbuffers flatbuffers::flatbuffers_shared)
endif()
find_package(SPIRV-Tools REQUIRED)
find_program(FLATC flatc REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

set(out ${BARRIER_GENERATED}/format)
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/trace.fbs)
set(generators ${CMAKE_CURRENT_SOURCE_DIR}/generate)
file(MAKE_DIRECTORY ${out})

add_custom_command(
  OUTPUT ${out}/vulkan_enums.fbs ${out}/format_rows.inc ${out}/stage_names.inc ${out}/access_names.inc
  COMMAND Python3::Interpreter ${generators}/vulkan_tables.py ${VULKAN_REGISTRY} ${out}
  DEPENDS ${generators}/vulkan_tables.py ${VULKAN_REGISTRY} VERBATIM)
add_custom_command(
  OUTPUT ${out}/trace_enums.h ${out}/trace_enums.cpp ${out}/trace_types.h ${out}/trace_members.h
  COMMAND Python3::Interpreter ${generators}/trace_types.py ${out} ${out}/vulkan_enums.fbs ${schema}
  DEPENDS ${generators}/trace_types.py ${out}/vulkan_enums.fbs ${schema} VERBATIM)
add_custom_command(OUTPUT ${out}/trace_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums --gen-all --no-warnings -I ${out} -o ${out} ${schema}
  DEPENDS ${out}/vulkan_enums.fbs ${schema} VERBATIM)
add_custom_command(OUTPUT ${out}/schema_text.inc
  COMMAND Python3::Interpreter ${generators}/schema_text.py
    ${out}/schema_text.inc ${out}/vulkan_enums.fbs ${schema}
  DEPENDS ${generators}/schema_text.py ${out}/vulkan_enums.fbs ${schema} VERBATIM)

barrier_add_library(format
  ${out}/format_rows.inc
  ${out}/schema_text.inc
  ${out}/trace_enums.cpp
  ${out}/trace_generated.h
)
barrier_add_folders(barrier_format)
target_link_libraries(barrier_format
  PUBLIC fmt::fmt
  PRIVATE barrier::platform ${flatbuffers} PkgConfig::zstd PkgConfig::xxhash
    SPIRV-Tools-static)
# It is instantiated for every type of the schema, and optimizing it gains little.
set_source_files_properties(text/field_walk.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)
