foreach(test test_cg test_cg_devices test_cg_scales)
  beck_test(${test} SOURCES ${PROJECT_SOURCE_DIR}/bench/poisson.c)
  target_include_directories(${test} PRIVATE ${PROJECT_SOURCE_DIR})
endforeach()
