find_library(MPFR_LIBRARY mpfr REQUIRED)

beck_test(test_exact_ops SOURCES cases.c float_oracle.c integer_oracle.c LIBRARIES ${MPFR_LIBRARY})
beck_test(test_dialects SOURCES cases.c raw_kernel.c)
beck_oclgrind_test(test_dialects FILTER "idioms*")
beck_test(test_library)
beck_test(test_compiler_faults)
