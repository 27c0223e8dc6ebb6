# A project outside Beck's, which fetches it if given BECK_URL and otherwise finds it installed.
cmake_minimum_required(VERSION 3.20)
project(user C CXX)
set(CMAKE_CXX_STANDARD 17)

if(BECK_URL)
  include(FetchContent)
  FetchContent_Declare(beck GIT_REPOSITORY ${BECK_URL} GIT_TAG ${BECK_COMMIT})
  FetchContent_MakeAvailable(beck)
else()
  find_package(beck 0.1 REQUIRED)
endif()

add_executable(solve_c solve.c)
add_executable(solve_cpp solve.cpp)
add_executable(solve_static solve.c)
target_link_libraries(solve_c PRIVATE beck::beck)
target_link_libraries(solve_cpp PRIVATE beck::beck)
target_link_libraries(solve_static PRIVATE beck::static)
