find_library(MPFR_LIBRARY mpfr REQUIRED)

add_library(elementary_cases STATIC functions.c loops.c operands.c)
target_link_libraries(elementary_cases PUBLIC beck_test_support ${MPFR_LIBRARY})

beck_test(elementary_accuracy LIBRARIES elementary_cases)
beck_test(elementary_sweep LIBRARIES elementary_cases)
beck_test(elementary_vectorises LIBRARIES elementary_cases)
beck_test(elementary_values)
beck_test(elementary_fast_math)
beck_test(elementary_nvrtc LIBRARIES elementary_cases)
beck_test(elementary_devices SOURCES ../math_exact/cases.c ../math_exact/raw_kernel.c
          LIBRARIES elementary_cases)
