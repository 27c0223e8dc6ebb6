beck_test(test_index)
beck_test(test_planner)
beck_test(test_schedules)
beck_oclgrind_test(test_schedules FILTER "small_*")
