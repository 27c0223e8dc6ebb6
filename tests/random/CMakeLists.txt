find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

beck_test(test_generators)
target_include_directories(test_generators SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
beck_test(test_array_keys)
beck_test(test_transforms)
beck_test(test_statistics)
