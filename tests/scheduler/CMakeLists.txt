add_library(beck_scheduler_fixture STATIC hopping.c pocl.c fixture.c)
target_link_libraries(beck_scheduler_fixture PUBLIC beck_test_support)

foreach(test device_file placement recovery sharing threads)
  beck_test(test_${test} LIBRARIES beck_scheduler_fixture)
endforeach()
beck_test(test_transfers LIBRARIES beck_scheduler_fixture beck_test_programs)
beck_test(test_in_place)
beck_test(test_nvidia_scheduling LIBRARIES beck_scheduler_fixture)
