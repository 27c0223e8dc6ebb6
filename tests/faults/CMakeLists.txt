add_library(faulty_opencl MODULE faulty_opencl.c)
target_include_directories(faulty_opencl PRIVATE ${OPENCL_INCLUDE_DIR})

add_library(beck_faults STATIC faults.c)
add_dependencies(beck_faults faulty_opencl)
target_include_directories(beck_faults PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(beck_faults PUBLIC beck_test_support)
target_compile_definitions(beck_faults PRIVATE FAULTY_OPENCL_PATH="$<TARGET_FILE:faulty_opencl>"
                           FAULTY_CC_PATH="${CMAKE_CURRENT_SOURCE_DIR}/faulty_cc.sh")
