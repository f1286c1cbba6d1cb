barrier_add_suite(Scenes.OnVulkan ${PROJECT_SOURCE_DIR}/traces)
barrier_add_suite(Scenes.OnD3D12 ${PROJECT_SOURCE_DIR}/traces OPTIONS --backend d3d12)

find_program(MICROMAMBA micromamba)
if(MICROMAMBA OR DEFINED ENV{CI})
  foreach(scene IN ITEMS bindless.fbs meshlets.fbs ray-shadows.fbs)
    add_test(NAME Scenes.OnLavapipe26/${scene} COMMAND ${PROJECT_BINARY_DIR}/lavapipe-26/run
      $<TARGET_FILE:barrier-tool> suite ${PROJECT_SOURCE_DIR}/traces --case ${scene})
  endforeach()
else()
  message(NOTICE "The goldens of three modern scenes are not tested: lavapipe 26 needs micromamba")
endif()
