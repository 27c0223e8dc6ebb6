find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_commands ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py
              $<TARGET_FILE:beck_cli>)

file(GLOB bench_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/*.c)
beck_test(test_workloads SOURCES ${bench_sources})
target_include_directories(test_workloads PRIVATE ${PROJECT_SOURCE_DIR})
