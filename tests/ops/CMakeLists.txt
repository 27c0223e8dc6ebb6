beck_test(test_op_matrix)
beck_oclgrind_test(test_op_matrix FILTER "casts*")
beck_test(test_integer_meaning)
beck_test(test_element_types)
