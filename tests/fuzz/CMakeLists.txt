add_test(NAME FuzzFindings.AreCheckedAndOptimized
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/findings.py $<TARGET_FILE:barrier-tool>)
