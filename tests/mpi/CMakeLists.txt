find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(run ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_ranks.py)
if(NOT TARGET beck_mpi)
  beck_add_test(test_ranks ${run}) # which skips
  return()
endif()

beck_test_program(shard_cases SOURCES ${PROJECT_SOURCE_DIR}/bench/poisson.c ../faults/faulty_heap.c
                  LIBRARIES beck_mpi)
foreach(function malloc calloc realloc aligned_alloc posix_memalign pthread_create)
  target_link_options(shard_cases PRIVATE LINKER:--wrap=${function})
endforeach()
target_include_directories(shard_cases PRIVATE ${PROJECT_SOURCE_DIR})
beck_test_program(start_cases LIBRARIES beck_mpi)
set_target_properties(shard_cases start_cases PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_dependencies(shard_cases bench_ranks)
beck_add_test(test_ranks ${run} ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:beck_cli>
              $<TARGET_FILE:shard_cases> $<TARGET_FILE:start_cases> $<TARGET_FILE:bench_ranks>)
