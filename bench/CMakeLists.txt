file(GLOB sources CONFIGURE_DEPENDS *.c fields/*.c)

add_library(beck_bench STATIC ${sources})
target_include_directories(beck_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(beck_bench PRIVATE "$<$<COMPILE_LANGUAGE:C>:${BECK_SOURCE_WARNINGS}>")
target_link_libraries(beck_bench PUBLIC beck_internal)

# A plain build of the tool needs neither a C++ compiler nor its library.
if(BECK_BENCH_CXX OR BECK_BUILD_TESTS)
  target_sources(beck_bench PRIVATE lbm_3d.cpp)
  target_compile_definitions(beck_bench PRIVATE BENCH_CXX)
  set_target_properties(beck_bench PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
endif()
