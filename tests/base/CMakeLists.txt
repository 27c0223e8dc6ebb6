beck_test(test_spelling)
