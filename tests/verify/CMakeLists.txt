beck_test(test_samples SOURCES subjects.c)
beck_test(test_scarce_memory)
target_link_options(test_scarce_memory PRIVATE LINKER:--wrap=host_headroom,--wrap=log_line)
beck_test_program(run_subject SOURCES subjects.c)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_miscompiles ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_miscompiles.py
              $<TARGET_FILE:run_subject> ${PROJECT_SOURCE_DIR}/tests/faults/faulty_cc.sh
              $<TARGET_FILE:faulty_opencl>)
set_tests_properties(test_miscompiles PROPERTIES COST 30) # or it would run last, and alone
