beck_test(test_user_kernels SOURCES kernels.c)
beck_test(test_kernel_sources SOURCES kernels.c)
beck_test(test_kernel_processes SOURCES kernels.c)
