add_library(matmul_trials STATIC trials.c)
target_link_libraries(matmul_trials PUBLIC beck_test_support)

beck_test_program(time_variants LIBRARIES matmul_trials)
