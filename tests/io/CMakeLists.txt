beck_test(test_load_save)
beck_test(test_replacement)
target_link_options(test_replacement PRIVATE LINKER:--wrap=open)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
beck_test_program(convert)
foreach(name test_formats test_tables test_archives)
  beck_add_test(${name} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py
                $<TARGET_FILE:convert>)
endforeach()
