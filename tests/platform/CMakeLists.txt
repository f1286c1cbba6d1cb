barrier_add_test(platform files_test.cpp process_test.cpp system_test.cpp)
target_compile_options(platform_tests PRIVATE -g1)
target_link_libraries(platform_tests PRIVATE barrier::process barrier::symbols)
