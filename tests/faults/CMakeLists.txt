add_library(faulty_opencl MODULE faulty_opencl.c)
target_include_directories(faulty_opencl PRIVATE ${OPENCL_INCLUDE_DIR})
# It stands for a driver, and is loaded by programs that have no sanitizer.
target_compile_options(faulty_opencl PRIVATE -fno-sanitize=all)
target_link_options(faulty_opencl PRIVATE -fno-sanitize=all)

add_library(beck_faults STATIC faults.c)
add_dependencies(beck_faults faulty_opencl)
target_include_directories(beck_faults PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(beck_faults PUBLIC beck_test_support)
target_compile_definitions(beck_faults PRIVATE FAULTY_OPENCL_PATH="$<TARGET_FILE:faulty_opencl>"
                           FAULTY_CC_PATH="${CMAKE_CURRENT_SOURCE_DIR}/faulty_cc.sh")

beck_test(test_hung_compiler LIBRARIES beck_faults)
beck_test(test_shared_cache)

beck_test(test_failing_calls SOURCES faulty_heap.c subjects.c LIBRARIES beck_faults)
foreach(function malloc calloc realloc aligned_alloc posix_memalign pthread_create)
  target_link_options(test_failing_calls PRIVATE LINKER:--wrap=${function})
endforeach()
# LeakSanitizer needs no instrumented code, so every build can look for leaks here.
if(NOT BECK_SANITIZE)
  target_link_options(test_failing_calls PRIVATE -fsanitize=leak)
  set_property(TEST test_failing_calls APPEND PROPERTY ENVIRONMENT
               LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.supp:print_suppressions=0)
endif()
