barrier_add_suite(Scenes.OnVulkan ${PROJECT_SOURCE_DIR}/traces)
barrier_add_suite(Scenes.OnD3D12 ${PROJECT_SOURCE_DIR}/traces OPTIONS --backend d3d12)

foreach(scene IN ITEMS bindless.fbs meshlets.fbs ray-shadows.fbs)
  add_lavapipe_26_test(Scenes.OnLavapipe26/${scene}
    $<TARGET_FILE:barrier-tool> suite ${PROJECT_SOURCE_DIR}/traces --case ${scene})
endforeach()
