beck_test(test_load_save)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_test_program(convert)
beck_add_test(test_formats ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_formats.py
              $<TARGET_FILE:convert>)
