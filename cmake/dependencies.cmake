# What several folders need. A library that one folder uses is found there.

if(MINGW)
  # Not the import library of zlib1.dll.
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
if(WIN32)
  # Vulkan is loaded at run time, so its headers are enough.
  find_path(Vulkan_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
  add_library(Vulkan::Headers INTERFACE IMPORTED)
  target_include_directories(Vulkan::Headers INTERFACE ${Vulkan_INCLUDE_DIR})
else()
  find_package(Vulkan REQUIRED)
endif()
find_file(VULKAN_REGISTRY vk.xml PATH_SUFFIXES share/vulkan/registry
  HINTS ${Vulkan_INCLUDE_DIR}/.. REQUIRED)

# The capture layer must know every command that a program may call, so setup/vulkan-headers may
# have fetched newer headers for it. A trace's own enums stay the system's.
set(fetched ${PROJECT_BINARY_DIR}/vulkan-headers)
file(GLOB NEWEST_VULKAN_REGISTRY CONFIGURE_DEPENDS ${fetched}/vk.xml)
add_library(barrier_newest_vulkan_headers INTERFACE)
if(NEWEST_VULKAN_REGISTRY)
  target_include_directories(barrier_newest_vulkan_headers SYSTEM INTERFACE ${fetched}/include)
else()
  set(NEWEST_VULKAN_REGISTRY ${VULKAN_REGISTRY})
  target_link_libraries(barrier_newest_vulkan_headers INTERFACE Vulkan::Headers)
endif()

pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# On Linux, setup/hlsl-compiler puts it there.
if(WIN32)
  find_file(VKD3D_SHADER libvkd3d-shader-1.dll PATH_SUFFIXES bin)
  if(VKD3D_SHADER)
    file(COPY ${VKD3D_SHADER} DESTINATION ${PROJECT_BINARY_DIR}/libexec/barrier-tool/vkd3d)
  endif()
endif()
