# The only folder that talks to the operating system. It makes three libraries, so that the
# Recorder and the layer, which take the first, depend on neither libuv nor libdw. The sources
# compile apart, so that the layer links only what it calls.
barrier_add_library(platform
  posix/files.cpp
  posix/module.cpp
  posix/paths.cpp
  posix/scratch_folder.cpp
  posix/stack.cpp
  posix/system.cpp
  posix/temporaries.cpp
  posix/unwind_tables.cpp
)
target_link_libraries(barrier_platform PRIVATE Threads::Threads)
if(NOT BARRIER_BUILD_TOOL)
  return()
endif()

pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)
barrier_add_library(process posix/foreground.cpp posix/hot_key.cpp posix/process.cpp)
target_link_libraries(barrier_process PUBLIC barrier::platform PRIVATE PkgConfig::libuv ${CMAKE_DL_LIBS})

pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
barrier_add_library(symbols posix/symbols.cpp)
target_link_libraries(barrier_symbols PRIVATE barrier::platform PkgConfig::libdw)
