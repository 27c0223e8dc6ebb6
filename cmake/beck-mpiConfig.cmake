# find_package(beck-mpi) gives beck::mpi, which brings MPI and is used beside beck::beck.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS C)
find_dependency(beck HINTS ${CMAKE_CURRENT_LIST_DIR}/../beck)
include(${CMAKE_CURRENT_LIST_DIR}/beck-mpiTargets.cmake)
