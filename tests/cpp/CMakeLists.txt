enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O0) # the templates take several times as long to compile with more
find_package(OpenMP REQUIRED COMPONENTS CXX)

beck_test(test_cpp_api)
beck_test(test_cpp_loops)
beck_test(test_peakstream)
beck_test(test_peakstream_programs SOURCES twins.c)
beck_test(test_peakstream_threads LIBRARIES OpenMP::OpenMP_CXX)
beck_test_program(time_twins SOURCES twins.c)
target_compile_options(time_twins PRIVATE -O2)
