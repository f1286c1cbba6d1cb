if(WIN32)
  barrier_add_test(platform windows_test.cpp)
else()
  barrier_add_test(platform files_test.cpp process_test.cpp system_test.cpp symbols_test.cpp)
  set_source_files_properties(symbols_test.cpp PROPERTIES
    COMPILE_OPTIONS -g0 SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_compile_options(platform_tests PRIVATE -gdwarf-4 -g1) # Wine reads no later DWARF
target_link_libraries(platform_tests PRIVATE barrier::process barrier::symbols)
