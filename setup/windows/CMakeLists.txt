# Builds the libraries for Windows from Debian's sources in SOURCES, and installs them under the
# names that the project looks for. Of each, it builds only what the project uses.
cmake_minimum_required(VERSION 3.25)
project(windows-libraries C CXX)
include(shared_units.cmake)

set(CMAKE_CXX_STANDARD 17)
foreach(package IN ITEMS flatbuffers fmtlib libspng libzstd pugixml spirv-cross spirv-tools tinyexr)
  file(GLOB ${package} ${SOURCES}/${package}-*)
  install(FILES ${${package}}/debian/copyright DESTINATION share/licences RENAME ${package}.txt)
endforeach()
foreach(package IN ITEMS directx-headers-dev libcli11-dev libvulkan-volk-dev libxxhash-dev
    libz-mingw-w64-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/licences RENAME ${package}.txt)
endforeach()

# These headers are the same on every system.
set(headers ${CMAKE_INSTALL_PREFIX}/include)
set(portable CLI directx dxguids flatbuffers fmt nlohmann spirv spirv-tools spirv_cross vk_video vulkan
  pugiconfig.hpp pugixml.hpp spng.h tinyexr.h volk.c volk.h xxhash.h zstd.h zstd_errors.h)
list(TRANSFORM portable PREPEND /usr/include/)
file(COPY ${portable} DESTINATION ${headers})
file(COPY /usr/share/vulkan/registry/vk.xml DESTINATION ${CMAKE_INSTALL_PREFIX}/share/vulkan/registry)
include_directories(SYSTEM ${headers})

# For find_package(PACKAGE), under a name such as fmt::fmt.
function(offer package target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT ${package} DESTINATION lib INCLUDES DESTINATION include)
  install(EXPORT ${package} FILE ${package}Config.cmake DESTINATION lib/cmake/${package})
endfunction()

# Further arguments are flags for the compiler.
function(offer_to_pkg_config name libraries)
  file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/pkgconfig/${name}.pc
    "prefix=\${pcfiledir}/../..\nName: ${name}\nDescription: ${name}\nVersion: 0\n"
    "Cflags: -I\${prefix}/include ${ARGN}\nLibs: -L\${prefix}/lib ${libraries}\n")
endfunction()

foreach(package IN ITEMS CLI11 nlohmann_json)
  add_library(${package} INTERFACE)
  offer(${package} ${package} ${package}::${package})
endforeach()
offer_to_pkg_config(DirectX-Headers "")

add_library(fmt ${fmtlib}/src/format.cc)
offer(fmt fmt fmt::fmt)

add_library(flatbuffers ${flatbuffers}/src/idl_parser.cpp ${flatbuffers}/src/util.cpp)
target_compile_options(flatbuffers PRIVATE -O1)
offer(FlatBuffers flatbuffers flatbuffers::flatbuffers)

add_library(pugixml ${pugixml}/src/pugixml.cpp)
offer(pugixml pugixml pugixml::pugixml)

add_library(tinyexr ${tinyexr}/tinyexr.cc)
target_compile_options(tinyexr PRIVATE -include zlib.h)
target_link_libraries(tinyexr INTERFACE z)
offer(tinyexr tinyexr tinyexr::tinyexr)

add_library(spng ${libspng}/spng/spng.c)
target_compile_definitions(spng PRIVATE SPNG_STATIC)
offer_to_pkg_config(spng "-lspng -lz" -DSPNG_STATIC)

file(CONFIGURE OUTPUT xxhash.c CONTENT
  "#define XXH_STATIC_LINKING_ONLY\n#define XXH_IMPLEMENTATION\n#include <xxhash.h>\n")
add_library(xxhash ${CMAKE_CURRENT_BINARY_DIR}/xxhash.c)
offer_to_pkg_config(libxxhash -lxxhash)

file(GLOB sources ${libzstd}/lib/common/*.c ${libzstd}/lib/compress/*.c ${libzstd}/lib/decompress/*.c)
add_library(zstd ${sources})
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_MULTITHREAD)
offer_to_pkg_config(libzstd -lzstd)

set(sources cfg cross cross_c cross_parsed_ir glsl hlsl parser)
list(TRANSFORM sources REPLACE .+ ${spirv-cross}/spirv_\\0.cpp)
add_library(spirv-cross-c ${sources})
target_compile_definitions(spirv-cross-c PRIVATE SPIRV_CROSS_C_API_GLSL=1 SPIRV_CROSS_C_API_HLSL=1)
target_compile_options(spirv-cross-c PRIVATE -Og)
offer_to_pkg_config(spirv-cross-c -lspirv-cross-c)
install(TARGETS spng xxhash zstd spirv-cross-c DESTINATION lib)

# Under the LGPL, and so a DLL that the user can replace.
file(GLOB vkd3d ${SOURCES}/wine-*/libs/vkd3d)
set(shader ${vkd3d}/libs/vkd3d-shader)
file(GLOB sources ${shader}/*.c ${vkd3d}/libs/vkd3d-common/debug.c ${vkd3d}/libs/vkd3d-common/memory.c)
foreach(language IN ITEMS hlsl preproc)
  add_custom_command(OUTPUT ${language}.tab.c ${language}.yy.c
    COMMAND bison -d -o ${language}.tab.c ${shader}/${language}.y
    COMMAND flex -o ${language}.yy.c ${shader}/${language}.l)
  list(APPEND sources ${language}.tab.c ${language}.yy.c)
endforeach()
file(CONFIGURE OUTPUT variable.c CONTENT "const char *const vkd3d_dbg_env_name = \"VKD3D_SHADER_DEBUG\";\n")
add_library(vkd3d-shader-1 SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/variable.c)
target_include_directories(vkd3d-shader-1 PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${shader} ${vkd3d}
  ${vkd3d}/include ${vkd3d}/include/private ${vkd3d}/../../include)
# The last leaves out a header of mingw-w64 that doesn't compile beside vkd3d's own.
target_compile_definitions(vkd3d-shader-1 PRIVATE
  LIBVKD3D_SHADER_SOURCE VKD3D_SHADER_UNSUPPORTED_DXIL VKD3D_NO_TRACE_MESSAGES __D3DX9MATH_INL__)
target_compile_options(vkd3d-shader-1 PRIVATE -Og)
install(TARGETS vkd3d-shader-1 RUNTIME DESTINATION bin)
install(FILES ${vkd3d}/COPYING DESTINATION share/licences RENAME vkd3d.txt)

file(GLOB googletest ${SOURCES}/googletest-*)
add_library(gmock_main ${googletest}/googletest/src/gtest-all.cc
  ${googletest}/googlemock/src/gmock-all.cc ${googletest}/googlemock/src/gmock_main.cc)
file(COPY ${googletest}/googletest/include/gtest ${googletest}/googlemock/include/gmock DESTINATION ${headers})
target_include_directories(gmock_main PRIVATE ${googletest}/googletest ${googletest}/googlemock)
target_compile_options(gmock_main PRIVATE -O0)
set_target_properties(gmock_main PROPERTIES UNITY_BUILD ON)
offer(GTest gmock_main GTest::gmock_main)

set(SPIRV-Headers_SOURCE_DIR ${CMAKE_INSTALL_PREFIX})
foreach(option IN ITEMS SPIRV_SKIP_EXECUTABLES SPIRV_SKIP_TESTS SKIP_SPIRV_TOOLS_INSTALL)
  set(${option} ON CACHE BOOL "")
endforeach()
set(SPIRV_WERROR OFF CACHE BOOL "")
add_subdirectory(${spirv-tools} spirv-tools EXCLUDE_FROM_ALL SYSTEM)
foreach(target IN ITEMS SPIRV-Tools-static SPIRV-Tools-opt)
  share_units(${target})
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL OFF)
endforeach()
target_compile_options(SPIRV-Tools-static PRIVATE -O1)
target_compile_options(SPIRV-Tools-opt PRIVATE -Og)
offer(SPIRV-Tools SPIRV-Tools-static SPIRV-Tools-static)
offer(SPIRV-Tools-opt SPIRV-Tools-opt SPIRV-Tools-opt)
