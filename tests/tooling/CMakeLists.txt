find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_scripts ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_scripts.py)
