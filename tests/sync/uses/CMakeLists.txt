barrier_add_test(uses addresses_test.cpp rays_test.cpp tables_test.cpp)
barrier_use_workshop(uses_tests)

find_program(MICROMAMBA micromamba)
if(MICROMAMBA OR DEFINED ENV{CI})
  foreach(scene IN ITEMS addresses bindless meshlets ray-shadows)
    set(name ModernScene.NeedsEachBarrierAndReplaysAlikeWhenOptimizedOrCaptured/${scene})
    add_test(NAME ${name}
      COMMAND ${PROJECT_BINARY_DIR}/lavapipe-26/run ${Python3_EXECUTABLE} -B
        ${CMAKE_CURRENT_SOURCE_DIR}/modern_scenes.py
        $<TARGET_FILE:barrier-tool> ${PROJECT_SOURCE_DIR}/traces/${scene}.fbs)
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
  endforeach()
else()
  message(NOTICE "The replays on lavapipe 26 are left out: it needs micromamba to install it")
endif()
