# What several folders need. A library that one folder uses is found there.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Vulkan REQUIRED)
find_file(VULKAN_REGISTRY vk.xml PATH_SUFFIXES share/vulkan/registry
  HINTS ${Vulkan_INCLUDE_DIR}/.. REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
