find_package(Threads REQUIRED)

add_library(beck_backend_fixture STATIC fixture.c)
target_link_libraries(beck_backend_fixture PUBLIC beck_test_support)

beck_test(test_disk_cache LIBRARIES beck_backend_fixture)
beck_test(test_cpu_backend LIBRARIES beck_backend_fixture)
beck_test(test_host_limits LIBRARIES beck_backend_fixture)
beck_test(test_cuda_cooperation LIBRARIES beck_scheduler_fixture)
beck_test(test_images LIBRARIES beck_scheduler_fixture)
beck_test(test_opencl_backend LIBRARIES beck_backend_fixture)
beck_test(test_opencl_limits LIBRARIES beck_backend_fixture)
foreach(name test_opencl_backend test_opencl_limits)
  target_include_directories(${name} PRIVATE ${OPENCL_INCLUDE_DIR})
endforeach()

beck_test_program(test_backend_contract LIBRARIES beck_backend_fixture)
foreach(backend cpu opencl cuda)
  beck_add_test(test_backend_contract_${backend} test_backend_contract ${backend})
endforeach()
beck_oclgrind_test(test_backend_contract FILTER "*_small" ARGUMENTS opencl)

# The mock driver is compiled against the toolkit's headers, which holds Beck's own declarations to
# NVIDIA's. A program that links it gets it again when it opens libcuda.so.1.
find_path(CUDA_INCLUDE_DIR nvrtc.h HINTS ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda
          PATH_SUFFIXES include)
if(NOT CUDA_INCLUDE_DIR)
  beck_add_test(test_cuda_backend sh -c "echo 'skipped: no CUDA toolkit' && exit 77")
  return()
endif()
add_library(mock_cuda SHARED mock_cuda.c cuda_declarations.c)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(mock_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
target_include_directories(mock_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(mock_cuda PRIVATE Threads::Threads)

set(on_mock ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:mock_cuda>)
beck_test_program(test_cuda_backend LIBRARIES beck_backend_fixture mock_cuda)
beck_add_test(test_cuda_backend ${on_mock} $<TARGET_FILE:test_cuda_backend>)
beck_add_test(test_backend_contract_mock_cuda ${on_mock} $<TARGET_FILE:test_backend_contract> cuda)
beck_add_test(test_cuda_cooperation_mock ${on_mock} $<TARGET_FILE:test_cuda_cooperation>)
beck_add_test(test_images_mock_cuda ${on_mock} BECK_TEST_DEVICES=cuda $<TARGET_FILE:test_images>)
