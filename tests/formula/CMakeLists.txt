beck_test(test_formulas)
beck_test(test_formula_errors)
beck_test(test_formula_definitions)
beck_test(test_formula_binding)
beck_test(test_formula_numbers)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_eval ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_eval.py
              $<TARGET_FILE:beck_cli>)
if(NOT BECK_SANITIZE) # as in tests/oracle, whose library and binding it uses
  beck_add_test(test_numpy_names ${CMAKE_COMMAND} -E env BECK_LIBRARY=$<TARGET_FILE:beck_oracle>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/oracle ${Python3_EXECUTABLE} -B
                ${CMAKE_CURRENT_SOURCE_DIR}/test_numpy_names.py)
endif()
