barrier_add_test(trim finding_test.cpp submissions_test.cpp)
target_link_libraries(trim_tests PRIVATE barrier::replay barrier::sample_trace barrier::scenarios)

file(GLOB scenes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/traces/*.fbs)
set(modern_scenes addresses.fbs bindless.fbs meshlets.fbs ray-shadows.fbs)
list(TRANSFORM modern_scenes PREPEND ${PROJECT_SOURCE_DIR}/traces/)
list(REMOVE_ITEM scenes ${modern_scenes})
set(copies ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/copies.py $<TARGET_FILE:barrier-tool>)
add_test(NAME Scenes.SurviveTheTextFormAndTrimming COMMAND ${copies} ${scenes})

find_program(MICROMAMBA micromamba)
if(MICROMAMBA OR DEFINED ENV{CI})
  add_test(NAME ModernScenes.SurviveTheTextFormAndTrimming
    COMMAND ${PROJECT_BINARY_DIR}/lavapipe-26/run ${copies} ${modern_scenes})
else()
  message(NOTICE "Trimming the modern scenes is left out: micromamba installs their lavapipe 26")
endif()
