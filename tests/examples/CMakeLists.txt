file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)

foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  beck_add_test(example_${name} ${CMAKE_CURRENT_SOURCE_DIR}/run.sh --quick
                ${PROJECT_BINARY_DIR} ${name})
endforeach()

beck_add_test(example_runner ${CMAKE_CURRENT_SOURCE_DIR}/test_runner.sh)
