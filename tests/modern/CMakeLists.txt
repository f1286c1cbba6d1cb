set(sources addresses_test.cpp rays_test.cpp tables_test.cpp)
set(lavapipe_26 ${PROJECT_BINARY_DIR}/lavapipe-26/run)

find_program(MICROMAMBA micromamba)
if(MICROMAMBA OR DEFINED ENV{CI})
  list(APPEND sources device_test.cpp)
  foreach(scene IN ITEMS addresses bindless meshlets ray-shadows)
    set(name ModernScene.NeedsEachBarrierAndReplaysAlikeWhenOptimizedOrCaptured/${scene})
    add_test(NAME ${name}
      COMMAND ${lavapipe_26} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/scene_path.py
        $<TARGET_FILE:barrier-tool> ${PROJECT_SOURCE_DIR}/traces/${scene}.fbs)
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
  endforeach()
else()
  message(NOTICE "The replays on lavapipe 26 are left out: it needs micromamba to install it")
endif()

barrier_add_test(modern ${sources})
barrier_add_shaders(modern_tests
  shaders/converted.comp
  shaders/offset.comp
  shaders/pick.comp
  shaders/probe.rcall
  shaders/probe.rchit
  shaders/probe.rgen
  shaders/probe.rint
  shaders/probe.rmiss
  shaders/query.comp
  shaders/tally.mesh
)
target_link_libraries(modern_tests PRIVATE barrier::scenes barrier::sync)
target_compile_definitions(modern_tests PRIVATE
  LAVAPIPE_26="${lavapipe_26}" TOOL="$<TARGET_FILE:barrier-tool>"
  SCENES_FOLDER="${PROJECT_SOURCE_DIR}/traces")
add_dependencies(modern_tests barrier-tool)
