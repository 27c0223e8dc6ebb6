beck_test(test_blocks)

# Python cannot load a library built with a sanitizer.
if(NOT BECK_SANITIZE)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  file(CONFIGURE OUTPUT nothing.c CONTENT "typedef int nothing;\n")
  add_library(beck_oracle MODULE ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
  target_link_libraries(beck_oracle PRIVATE -Wl,--whole-archive beck_internal -Wl,--no-whole-archive)
  foreach(name test_against_numpy test_orders)
    beck_add_test(${name} ${CMAKE_COMMAND} -E env BECK_LIBRARY=$<TARGET_FILE:beck_oracle>
                  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
  endforeach()
endif()
