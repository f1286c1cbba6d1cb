# docs/fuzzing.md says how to run these.
set(fuzzers file manifest records shader text)

if(NOT BARRIER_FUZZ)
  # Nothing builds this: it tells the linter how these sources compile.
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  barrier_set_options(fuzz_sources)
  target_link_libraries(fuzz_sources PRIVATE barrier::sync)
  return()
endif()

# The code that reads strangers' bytes guides the fuzzers, and is worth optimizing.
foreach(library IN ITEMS barrier_format barrier_sync)
  target_compile_options(${library} PRIVATE -O1 -fsanitize=fuzzer-no-link)
endforeach()

barrier_add_library(fuzzing exercise.cpp)
target_link_libraries(barrier_fuzzing PUBLIC barrier::platform barrier::sync)

foreach(name IN LISTS fuzzers)
  barrier_add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE barrier::fuzzing barrier::sample_trace PkgConfig::xxhash)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
# The mutator visits every field of a trace for each input, and is not what is being tested.
target_sources(records_fuzzer PRIVATE mutate_records.cpp)
set_source_files_properties(mutate_records.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fno-sanitize=all")

target_sources(manifest_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/replay/suite/manifest.cpp)
target_compile_options(manifest_fuzzer PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(manifest_fuzzer PRIVATE barrier::backends barrier::test_support)

barrier_add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE barrier::scenarios)
