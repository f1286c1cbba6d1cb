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

# The trace's types take longer to compile than most files that use them, so several files share
# one unit. A count of 0 means all.
function(barrier_compile_together target count)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${count})
endfunction()

# barrier_compile_in_groups(TARGET REGEX...) does the same with a unit for the sources that match
# each expression, and one for the rest. A program that links the library takes only whole units.
function(barrier_compile_in_groups target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  set(group 0)
  foreach(expression IN ITEMS . ${ARGN})
    set(members ${sources})
    list(FILTER members INCLUDE REGEX "${expression}[^/]*\\.cpp$")
    set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${group})
    math(EXPR group "${group} + 1")
  endforeach()
endfunction()
