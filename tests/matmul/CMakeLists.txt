add_library(matmul_trials STATIC trials.c)
target_link_libraries(matmul_trials PUBLIC beck_test_support)

beck_test(test_products LIBRARIES matmul_trials)
beck_test(test_variants LIBRARIES matmul_trials)
beck_test(test_variants_nvrtc LIBRARIES matmul_trials)
beck_oclgrind_test(test_variants FILTER small_*)
beck_test_program(time_variants LIBRARIES matmul_trials)
