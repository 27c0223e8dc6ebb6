add_library(beck_test_programs STATIC
  arithmetic_forms.c control_forms.c indexing_forms.c source_forms.c view_forms.c
  loop_bodies.c loop_forms.c loop_spellings.c stencil_forms.c stencil_terms.c view_spellings.c
  jobs.c listing.c operands.c program.c run.c shrink.c forcing.c trial.c)
target_link_libraries(beck_test_programs PUBLIC matmul_trials)

beck_test(test_generator LIBRARIES beck_test_programs)
beck_test(test_spellings LIBRARIES beck_test_programs)
beck_test_program(random_programs LIBRARIES beck_test_programs)
beck_add_test(random_programs_cpu random_programs --devices cpu --seed 1 --count 40)
beck_add_test(random_programs_drivers random_programs --devices opencl,cuda --seed 1001 --count 6)
beck_add_test(random_programs_auto random_programs --devices auto --seed 3001 --count 100)
beck_add_test(random_loops_auto random_programs --loops --devices auto --seed 4001 --count 40)
beck_add_test(random_loops_ref random_programs --loops --devices ref --count 30)
beck_add_test(random_loops_cpu random_programs --loops --steps 1 --devices cpu --seed 100090 --count 12)
beck_add_test(random_stencils_cpu random_programs --stencils --devices cpu --seed 5001 --count 12)
beck_add_test(random_stencils_drivers random_programs --stencils --devices opencl,cuda --seed 6001 --count 3)
beck_oclgrind_test(random_programs ARGUMENTS --seed 2001 --count 20 --elements 9000)
beck_oclgrind_test(random_stencils PROGRAM random_programs
                   ARGUMENTS --stencils --seed 7005 --count 1 --elements 1500)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_detection ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_detection.py
              $<TARGET_FILE:random_programs>)
