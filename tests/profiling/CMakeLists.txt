beck_test(test_explain)
beck_test(test_profile)
beck_test_program(traced_program)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_traces ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_traces.py
              $<TARGET_FILE:traced_program>)
