barrier_add_test(d3d12 property_test.cpp lowering_test.cpp)
target_include_directories(d3d12_tests SYSTEM PRIVATE ${DIRECTX_STUBS})
target_compile_definitions(d3d12_tests PRIVATE BARRIER_TRACES="${PROJECT_SOURCE_DIR}/traces")
target_link_libraries(d3d12_tests PRIVATE barrier::replay barrier::report barrier::scenarios)

foreach(group Scenes Programs Shaders Commands)
  add_test(NAME D3d12.${group}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end.py ${group})
  set_tests_properties(D3d12.${group} PROPERTIES
    TIMEOUT 600 ENVIRONMENT BARRIER_TOOL=$<TARGET_FILE:barrier-tool>)
endforeach()
set_tests_properties(D3d12.Programs PROPERTIES LABELS programs)

add_test(NAME D3d12.Constructs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/constructs.py)
# lavapipe 22 crashes on some of the control flow that vkd3d makes.
add_lavapipe_26_test(D3d12.Generated
  ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:barrier-tool>)
set_tests_properties(D3d12.Constructs PROPERTIES
  TIMEOUT 600 ENVIRONMENT BARRIER_TOOL=$<TARGET_FILE:barrier-tool>)

# The tests of replay once more, but for those that expect Vulkan's own messages and limits.
add_test(NAME D3d12.ReplayTests COMMAND replay_tests
  --gtest_filter=Compute.*:Drawing.*:Fidelity.*:Transfers.*:Refusal.NamesABinding*-*Validation*:*Multiview*:*APoll*:*DeviceLacks*:*DeviceCannot*)
set_tests_properties(D3d12.ReplayTests PROPERTIES TIMEOUT 300 ENVIRONMENT BARRIER_TEST_BACKEND=d3d12)
