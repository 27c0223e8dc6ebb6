beck_test(test_ordering)
beck_test(test_scatter)
beck_test(test_algorithm_kernels SOURCES fixture.c)
beck_oclgrind_test(test_algorithm_kernels FILTER "small_*")
