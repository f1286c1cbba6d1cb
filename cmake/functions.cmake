# The functions that other projects get too, through find_package or add_subdirectory.

# barrier_add_shaders(TARGET GLSL...) compiles each file for Vulkan 1.1, or 1.2 for mesh and ray
# tracing stages, so that the target can write:
#   const std::vector<std::uint32_t> code = {
#   #include "NAME.comp.inc"
#   };
function(barrier_add_shaders target)
  find_program(GLSLANG glslangValidator REQUIRED)
  set(folder ${PROJECT_BINARY_DIR}/generated/shaders/${target})
  file(MAKE_DIRECTORY ${folder})
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME name)
    set(output ${folder}/${name}.inc)
    set(version vulkan1.1)
    if(name MATCHES "\\.(task|mesh|rgen|rmiss|rchit|rahit|rint|rcall)$")
      set(version vulkan1.2)
    endif()
    add_custom_command(OUTPUT ${output}
      COMMAND ${GLSLANG} --quiet --target-env ${version} -x --depfile ${output}.d -o ${output} ${source}
      DEPENDS ${source} DEPFILE ${output}.d VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

# barrier_add_suite(NAME DIR [OPTIONS WORD...] [ENVIRONMENT NAME=VALUE...] [LAUNCHER WORD...])
# makes each case of `barrier-tool suite DIR OPTIONS` the test NAME/CASE. The cases are listed when
# CTest starts, so a new trace needs no new configuration. Generator expressions are allowed.
function(barrier_add_suite name folder)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "OPTIONS;ENVIRONMENT;LAUNCHER")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "barrier_add_suite: unknown arguments: ${given_UNPARSED_ARGUMENTS}")
  endif()
  if(TARGET barrier::tool)
    set(tool $<TARGET_FILE:barrier::tool>)
  else()
    find_program(BARRIER_TOOL barrier-tool)
    if(NOT BARRIER_TOOL)
      message(FATAL_ERROR "barrier_add_suite: install barrier-tool, or set BARRIER_BUILD_TOOL=ON")
    endif()
    set(tool ${BARRIER_TOOL})
  endif()
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  set(command ${given_LAUNCHER} "${tool}" suite "${folder}" ${given_OPTIONS})

  string(SHA1 stem "${name}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/barrier-suite-${stem}")
  file(GENERATE OUTPUT "${stem}-$<CONFIG>.cmake" CONTENT "set(suite [==[${name}]==])
set(command [==[${command}]==])
set(environment [==[${given_ENVIRONMENT}]==])
include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/list_cases.cmake]==])
")
  get_property(has_several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(configuration "${CMAKE_BUILD_TYPE}")
  if(has_several_configurations)
    set(configuration "\${CTEST_CONFIGURATION_TYPE}")
  endif()
  file(WRITE "${stem}.cmake" "include(\"${stem}-${configuration}.cmake\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}.cmake")
endfunction()
