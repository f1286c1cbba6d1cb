# What every target of the project has in common.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The libraries also go into the layer, which must export nothing but its entry point.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(BARRIER_GENERATED ${PROJECT_BINARY_DIR}/generated)

function(barrier_set_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${BARRIER_GENERATED}>)
  # Designated initializers leave fields out on purpose.
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  elseif(MSVC)
    target_compile_options(${target} PRIVATE /W3 /bigobj /permissive- /utf-8 /Zc:preprocessor)
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${BARRIER_WARNINGS_AS_ERRORS})
endfunction()

# Optimizes less than the rest, to build sooner.
function(barrier_optimize target level)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE ${level})
  endif()
endfunction()

# For a library in another's program. It stays loaded, to end its traces when the process exits.
function(barrier_export_only target script)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${script} LINKER:-z,nodelete LINKER:-z,defs)
endfunction()

# barrier_add_library(NAME SOURCE...) makes barrier_NAME, also known as barrier::NAME.
function(barrier_add_library name)
  add_library(barrier_${name} STATIC ${ARGN})
  add_library(barrier::${name} ALIAS barrier_${name})
  barrier_set_options(barrier_${name})
endfunction()

function(barrier_add_executable name)
  add_executable(${name} ${ARGN})
  barrier_set_options(${name})
endfunction()

# barrier_add_folders(TARGET [FOLDER...]) adds the C++ sources below these folders, by default the
# current one. The trace's types take longer to compile than most files that use them, so the
# sources of one folder share a unit. A program that links a library takes only whole units.
function(barrier_add_folders target)
  set(patterns ${ARGN})
  if(NOT patterns)
    set(patterns ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  list(TRANSFORM patterns APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "(/posix/[^/]*|_linux\\.cpp)$")
  else()
    list(FILTER sources EXCLUDE REGEX "(/windows/[^/]*|_windows\\.cpp)$")
  endif()
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
    cmake_path(GET name PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
