find_package(benchmark REQUIRED)

barrier_add_executable(diff_bench diff_bench.cpp)
target_link_libraries(diff_bench PRIVATE barrier::replay benchmark::benchmark_main)

barrier_add_executable(sync_bench sync_bench.cpp)
target_link_libraries(sync_bench
  PRIVATE barrier::platform barrier::scenarios benchmark::benchmark_main)

barrier_add_executable(recorder_bench recorder_bench.cpp)
target_link_libraries(recorder_bench
  PRIVATE barrier::platform barrier::scenes benchmark::benchmark_main)

barrier_add_executable(tables_bench tables_bench.cpp)
target_link_libraries(tables_bench PRIVATE barrier::platform barrier::scenes barrier::sync)

barrier_add_executable(observe_bench observe_bench.cpp)
target_link_libraries(observe_bench PRIVATE barrier::replay barrier::sync)
