beck_test(test_interop)
beck_test(test_opencl_sharing)
target_include_directories(test_opencl_sharing PRIVATE ${OPENCL_INCLUDE_DIR})

if(TARGET mock_cuda)
  beck_test_program(test_cuda_sharing LIBRARIES mock_cuda)
  beck_add_test(test_cuda_sharing ${CMAKE_COMMAND} -E env
                LD_LIBRARY_PATH=$<TARGET_FILE_DIR:mock_cuda> $<TARGET_FILE:test_cuda_sharing>)
endif()

# Python cannot load a library built with a sanitizer.
if(NOT BECK_SANITIZE)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  foreach(name test_with_numpy test_with_torch)
    beck_add_test(${name} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py
                  $<TARGET_FILE:beck_shared>)
  endforeach()
endif()
