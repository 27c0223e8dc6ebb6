find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_commands ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py
              $<TARGET_FILE:beck_cli>)

beck_test(test_workloads LIBRARIES beck_bench)
