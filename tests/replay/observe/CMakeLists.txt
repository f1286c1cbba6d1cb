# Not barrier_add_test, which would run the modern scenes on a device that lacks their features.
barrier_add_executable(observe_tests replay_test.cpp)
set_target_properties(observe_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(observe_tests PRIVATE -O0)
target_compile_definitions(observe_tests PRIVATE SCENES_FOLDER="${PROJECT_SOURCE_DIR}/traces")
target_link_libraries(observe_tests PRIVATE barrier::replay barrier::sync GTest::gmock_main)
add_test(NAME Observe.KeepsTheOutputsOfTheScenes COMMAND observe_tests --gtest_filter=-Modern/*)
add_lavapipe_26_test(Observe.FindsEachMissingBarrierOfTheModernScenes
  $<TARGET_FILE:observe_tests> --gtest_filter=Modern/*)

add_tool_test(Observe.GivesTheVerdictsOfGeneratedPrograms generated_test.py)
add_tool_test(Observe.FollowsEachWayToMemory observe_test.py)
add_lavapipe_26_test(Observe.FindsTheGapsOfTables ${CMAKE_COMMAND} -E env
  BARRIER_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
  ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/observe_test.py Tables)
