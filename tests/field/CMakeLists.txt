# Faults that users of similar systems have reported, each as a small case with its right value.
beck_test(test_field_fusion)
beck_test(test_field_numerics)
beck_test(test_field_range)
beck_test(test_field_growth)
beck_test(test_field_large)
beck_test(test_field_process)
beck_oclgrind_test(test_field_fusion)
