option(BECK_MPI "Build libbeck-mpi if MPI is found" ON)
if(BECK_MPI)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(NOT BECK_MPI OR NOT MPI_C_FOUND)
  message(STATUS "Building without MPI")
  return()
endif()

add_library(beck_mpi SHARED launcher.c transport.c)
target_include_directories(beck_mpi PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_options(beck_mpi PRIVATE ${BECK_SOURCE_WARNINGS})
target_link_libraries(beck_mpi PUBLIC MPI::MPI_C)
set_target_properties(beck_mpi PROPERTIES OUTPUT_NAME beck-mpi EXPORT_NAME mpi C_VISIBILITY_PRESET hidden
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_library(beck::mpi ALIAS beck_mpi)

add_executable(bench_ranks EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/mpi/ranks.c
               ${PROJECT_SOURCE_DIR}/bench/poisson.c)
target_include_directories(bench_ranks PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(bench_ranks PRIVATE ${BECK_SOURCE_WARNINGS})
target_link_libraries(bench_ranks PRIVATE beck_mpi beck_internal)
set_target_properties(bench_ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      BUILD_RPATH_USE_ORIGIN ON)
