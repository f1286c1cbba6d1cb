# Debian's own Python is the one that has Debian's selenium.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

function(add_tool_test name script)
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600 ENVIRONMENT BARRIER_BUILD=${PROJECT_BINARY_DIR})
endfunction()

add_tool_test(Diff.EveryFormatTheScoresAndTheFirstStep diff_test.py)
add_tool_test(Suite.TheManifestProgramsAndReports suite_test.py)
add_tool_test(Report.PagesWorkInChromium page_test.py)

barrier_add_suite(Scenes.OnVulkan ${PROJECT_SOURCE_DIR}/traces)
barrier_add_suite(Scenes.OnD3D12 ${PROJECT_SOURCE_DIR}/traces OPTIONS --backend d3d12)
