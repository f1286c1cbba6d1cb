add_tool_test(D3d12Capture.OurReplayOfEachScene captured.py Scenes)
add_tool_test(D3d12Capture.Gears captured.py Gears)
set_tests_properties(D3d12Capture.Gears PROPERTIES LABELS programs)
