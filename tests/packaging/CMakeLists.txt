find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(symbols ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/symbols.py)
set(libraries $<TARGET_FILE:beck_shared> $<TARGET_FILE:beck_static>)
add_custom_target(update_symbols COMMAND ${symbols} update ${libraries} DEPENDS beck_shared beck_static)

# A library built with a sanitizer is of no use to a program built without.
if(BECK_INSTALL AND NOT BECK_SANITIZE)
  beck_add_test(test_symbols ${symbols} check ${libraries})
  beck_add_test(test_packages ${CMAKE_COMMAND} -E env BECK_BUILD=${PROJECT_BINARY_DIR}
                ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_packages.py -v)
endif()

# Only so that clang-tidy has a compile command for it.
add_library(beck_user_program OBJECT EXCLUDE_FROM_ALL user/solve.c)
target_link_libraries(beck_user_program PRIVATE beck::beck)
