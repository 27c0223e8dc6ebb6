beck_test(test_journal)
beck_test(test_launch_variants LIBRARIES matmul_trials)
beck_oclgrind_test(test_launch_variants FILTER small_*)
beck_test(test_tuning LIBRARIES matmul_trials)

# A sanitized library cannot be loaded into Python.
set(library $<TARGET_FILE:beck_shared>)
if(BECK_SANITIZE)
  set(library none)
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_tune_command ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tune_command.py
              $<TARGET_FILE:beck_cli> ${PROJECT_SOURCE_DIR}/tests/faults/faulty_cc.sh
              ${library})
