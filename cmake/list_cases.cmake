# CTest includes this for each barrier_add_suite, with suite, command and environment set.

execute_process(COMMAND ${command} --list --json
  RESULT_VARIABLE status OUTPUT_VARIABLE listing ERROR_QUIET)
if(NOT status EQUAL 0)
  # An empty suite or a bad manifest must not pass by having no tests. This one fails and says why.
  add_test("${suite}" ${command})
  return()
endif()

string(JSON count LENGTH "${listing}" cases)
set(index 0)
while(index LESS count)
  string(JSON case GET "${listing}" cases ${index})
  add_test("${suite}/${case}" ${command} "--case=${case}")
  set_tests_properties("${suite}/${case}" PROPERTIES
    ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "\n0 of 1 case passed, 1 skipped")
  math(EXPR index "${index} + 1")
endwhile()
