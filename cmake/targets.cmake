# What every target of the project has in common.

set(CMAKE_CXX_EXTENSIONS OFF)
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
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${BARRIER_WARNINGS_AS_ERRORS})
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
