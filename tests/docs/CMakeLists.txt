find_package(Python3 REQUIRED COMPONENTS Interpreter)
enable_language(CXX)
set(python ${Python3_EXECUTABLE} -B)
beck_add_test(test_header_comments ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_header_comments.py)
beck_add_test(test_doc_links ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_doc_links.py)
beck_add_test(test_doc_examples ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_doc_examples.py
              --cc=${CMAKE_C_COMPILER} --cxx=${CMAKE_CXX_COMPILER} --sanitize=${BECK_SANITIZE}
              --library=$<TARGET_FILE:beck_shared> --tool=$<TARGET_FILE:beck_cli>)
