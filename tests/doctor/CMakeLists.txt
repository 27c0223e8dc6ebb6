find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_doctor ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_doctor.py
              $<TARGET_FILE:beck_cli> $<TARGET_FILE:faulty_opencl>)
