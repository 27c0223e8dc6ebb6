beck_test_program(write_kernels SOURCES recorder.c LIBRARIES beck_test_programs)
target_link_options(write_kernels PRIVATE LINKER:--wrap=subgraph_trace)

find_package(Python3 REQUIRED COMPONENTS Interpreter)

# These need the tools that ./dev cross puts in $BECK_CROSS, and skip without it.
function(cross_test name script)
  beck_add_test(${name} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_property(TEST ${name} PROPERTY LABELS cross)
endfunction()

foreach(gpu pvc tgllp gfx90a gfx1030)
  cross_test(cross_${gpu} test_gpu_code.py $<TARGET_FILE:write_kernels> ${gpu})
endforeach()
cross_test(cross_other_fences test_other_fences.py)
foreach(vectors neon sve)
  cross_test(cross_${vectors} test_arm.py ${PROJECT_BINARY_DIR} ${vectors})
endforeach()
