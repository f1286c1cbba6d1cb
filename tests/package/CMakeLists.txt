# The tests build this as a project of its own. Here it is only for the linters to see.
barrier_add_executable(sample_engine EXCLUDE_FROM_ALL engine/engine.cpp)
target_link_libraries(sample_engine PRIVATE barrier::recorder)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  message(NOTICE "The package is not tested: other projects can't link sanitized libraries")
else()
  add_tool_test(Package.WorksWhereverItIsUnpackedAndInOtherProjects package_test.py)
endif()
