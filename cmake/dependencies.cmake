# What several folders need. A library that one folder uses is found there.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Vulkan REQUIRED)
find_file(VULKAN_REGISTRY vk.xml PATH_SUFFIXES share/vulkan/registry
  HINTS ${Vulkan_INCLUDE_DIR}/.. REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# barrier_add_shaders(TARGET GLSL...) compiles each file for Vulkan 1.1, so that the target can
# write: const std::vector<std::uint32_t> code = {
#        #include "NAME.comp.inc"
#        };
function(barrier_add_shaders target)
  find_program(GLSLANG glslangValidator REQUIRED)
  set(folder ${BARRIER_GENERATED}/shaders/${target})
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
