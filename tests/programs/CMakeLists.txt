set(from_debian vkcube vkd3d-gears gstreamer qt-quick ffmpeg-filters ffmpeg-placebo mpv-gpu mpv-next
  zink-gears zink-glmark)
set(from_conda gtk4 ffmpeg9 ffv1)
set(driver_of_ffv1 ${LAVAPIPE_26})

add_lavapipe_26_test(RealProgram.ReplaysToTheLogitsThatItGot/llama.cpp
  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/llama.py
  $<TARGET_FILE:barrier-tool> --width 256 --layers 2 --tokens 2 --prompt 16 --flash-attention)

foreach(program IN LISTS from_debian from_conda)
  set(name RealProgram.IsUnharmedAndReplaysAlikeBeforeAndAfterOptimizing/${program})
  set(label programs)
  if(program IN_LIST from_conda)
    set(label conda)
  endif()
  add_test(NAME ${name}
    COMMAND ${driver_of_${program}} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/whole_path.py
      $<TARGET_FILE:barrier-tool> $<TARGET_FILE:layer_scenarios> ${program})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS ${label})
endforeach()
