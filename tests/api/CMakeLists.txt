foreach(name test_errors test_handles test_arrays test_refusals test_sparse test_randint
        test_functions)
  beck_test(${name})
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_add_test(test_headers ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_headers.py)
