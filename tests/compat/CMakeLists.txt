# The programs follow the manual of version 0.1.0, and that version wrote the files, but for
# written.cfg. Neither is to be changed, except by an upgrade step in CHANGELOG.md.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE -O0)
foreach(program released_c.c released_cpp.cpp)
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE beck::beck m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  beck_add_test(test_${name} $<TARGET_FILE:${name}>)
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_released_tool ${Python3_EXECUTABLE} -B
              ${CMAKE_CURRENT_SOURCE_DIR}/test_released_tool.py $<TARGET_FILE:beck_cli>)
