beck_test(test_formulas)
beck_test(test_formula_errors)
beck_test(test_formula_definitions)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_eval ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_eval.py
              $<TARGET_FILE:beck_cli>)
