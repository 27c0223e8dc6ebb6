add_library(beck_scheduler_rig STATIC hopping.c pocl.c rig.c)
target_link_libraries(beck_scheduler_rig PUBLIC beck_test_support)

foreach(test device_file placement recovery sharing threads)
  beck_test(test_${test} LIBRARIES beck_scheduler_rig)
endforeach()
beck_test(test_transfers LIBRARIES beck_scheduler_rig beck_test_programs)
beck_test(test_in_place)
beck_test(test_nvidia_scheduling LIBRARIES beck_scheduler_rig)
