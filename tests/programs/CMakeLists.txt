set(from_debian vkcube vkd3d-gears gstreamer qt-quick ffmpeg-filters ffmpeg-placebo mpv-gpu mpv-next
  zink-gears zink-glmark)
set(from_conda gtk4 ffmpeg9 ffv1)
set(lavapipe_26 ${PROJECT_BINARY_DIR}/lavapipe-26/run)
set(driver_of_ffv1 ${lavapipe_26})

find_program(MICROMAMBA micromamba)
if(NOT MICROMAMBA AND NOT DEFINED ENV{CI})
  message(NOTICE "The tests of ${from_conda};llama.cpp are left out: micromamba installs them")
  set(from_conda)
else()
  set(name RealProgram.ReplaysToTheLogitsThatItGot/llama.cpp)
  add_test(NAME ${name}
    COMMAND ${lavapipe_26} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/llama.py
      $<TARGET_FILE:barrier-tool> --width 256 --layers 2 --tokens 2)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endif()

foreach(program IN LISTS from_debian from_conda)
  set(name RealProgram.IsUnharmedAndReplaysAlikeBeforeAndAfterOptimizing/${program})
  add_test(NAME ${name}
    COMMAND ${driver_of_${program}} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/whole_path.py
      $<TARGET_FILE:barrier-tool> $<TARGET_FILE:layer_scenarios> ${program})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()
