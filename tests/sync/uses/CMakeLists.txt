barrier_add_test(uses addresses_test.cpp rays_test.cpp tables_test.cpp)
barrier_use_workshop(uses_tests)
target_compile_definitions(uses_tests PRIVATE SCENES_FOLDER="${PROJECT_SOURCE_DIR}/traces")

foreach(scene IN ITEMS addresses bindless meshlets ray-shadows)
  add_lavapipe_26_test(ModernScene.NeedsEachBarrierAndReplaysAlikeWhenOptimizedOrCaptured/${scene}
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/modern_scenes.py
    $<TARGET_FILE:barrier-tool> ${PROJECT_SOURCE_DIR}/traces/${scene}.fbs)
endforeach()
