if(NOT WIN32)
  foreach(group IN ITEMS Units CommandLine Recording OldDriver)
    add_tool_test(Windows.${group} under_wine.py ${group})
    set_tests_properties(Windows.${group} PROPERTIES LABELS windows RESOURCE_LOCK wine)
  endforeach()
  # On lavapipe 22, the Direct3D of Wine 8 ignores descriptor tables.
  foreach(group IN ITEMS Scenes Direct3D Package)
    add_lavapipe_26_test(Windows.${group}
      ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/under_wine.py ${group})
    set_tests_properties(Windows.${group} PROPERTIES LABELS "windows;conda" RESOURCE_LOCK wine
      ENVIRONMENT "${TOOL_TEST_ENVIRONMENT}")
  endforeach()
  return()
endif()

# Programs for the tests to record.
foreach(program IN ITEMS d3d12_frames vulkan_copy)
  barrier_add_executable(${program} ${program}.cpp)
  target_compile_options(${program} PRIVATE -O0 -gdwarf-4 -g1)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()
target_link_libraries(d3d12_frames PRIVATE d3d12 d3dcompiler dxgi)
target_link_libraries(vulkan_copy PRIVATE Vulkan::Headers)
