beck_test(test_interop)
beck_test(test_opencl_sharing)
target_include_directories(test_opencl_sharing PRIVATE ${OPENCL_INCLUDE_DIR})

# Only compiled, since linking it takes the drivers' libraries.
file(GLOB image_sources ${PROJECT_SOURCE_DIR}/bench/images/*.c)
add_library(bench_images OBJECT ${image_sources})
target_include_directories(bench_images PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
                           ${OPENCL_INCLUDE_DIR})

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
