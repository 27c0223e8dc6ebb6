add_library(faulty_opencl MODULE faulty_opencl.c)
target_include_directories(faulty_opencl PRIVATE ${OPENCL_INCLUDE_DIR})
add_library(faulty_nvrtc MODULE faulty_nvrtc.c)
# They stand for drivers, and are loaded by programs that have no sanitizer.
foreach(driver faulty_opencl faulty_nvrtc)
  target_compile_options(${driver} PRIVATE -fno-sanitize=all)
  target_link_options(${driver} PRIVATE -fno-sanitize=all)
endforeach()

add_library(beck_faults STATIC faults.c)
add_dependencies(beck_faults faulty_opencl)
target_include_directories(beck_faults PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(beck_faults PUBLIC beck_test_support)
target_compile_definitions(beck_faults PRIVATE FAULTY_OPENCL_PATH="$<TARGET_FILE:faulty_opencl>"
                           FAULTY_CC_PATH="${CMAKE_CURRENT_SOURCE_DIR}/faulty_cc.sh")

beck_test(test_failing_compilers LIBRARIES beck_faults)
beck_test(test_compile_server LIBRARIES beck_backend_fixture)
add_dependencies(test_compile_server faulty_nvrtc)
target_compile_definitions(test_compile_server PRIVATE FAULTY_NVRTC_PATH="$<TARGET_FILE:faulty_nvrtc>")
beck_test(test_no_path LIBRARIES beck_backend_fixture)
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
