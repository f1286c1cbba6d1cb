add_test(NAME FuzzFindings.AreCheckedAndOptimized
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/findings.py $<TARGET_FILE:barrier-tool>)
set_tests_properties(FuzzFindings.AreCheckedAndOptimized PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/replay/trim)
