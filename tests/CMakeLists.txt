find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
set(BECK_POCL_CACHE ${PROJECT_BINARY_DIR}/tests/cache/pocl CACHE PATH "PoCL's cache during tests")
add_compile_options(-Wconversion)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(beck_test_support STATIC ${support_sources})
target_include_directories(beck_test_support PUBLIC . ${CMOCKA_INCLUDE_DIR})
target_link_libraries(beck_test_support PUBLIC beck_internal ${CMOCKA_LIBRARY})

# These are left to ./dev slow, so that ./dev test takes under ten minutes on two cores.
set(slow_tests
    elementary_fast_math random_programs_drivers random_stencils_cpu
    random_stencils_drivers test_phases
    test_algorithm_kernels test_cg_devices test_doctor
    test_while test_field_growth test_launch_variants test_miscompiles test_op_matrix
    test_packages test_ranks test_tune_command test_vector_code)

# beck_add_test(NAME COMMAND...) runs a command from the repository's root, with its kernel caches
# in the build folder. Status 77 is a skip.
function(beck_add_test name)
  set(cache ${PROJECT_BINARY_DIR}/tests/cache)
  set(environment BECK_CACHE_DIR=${cache}/beck POCL_CACHE_DIR=${BECK_POCL_CACHE}
                  CUDA_CACHE_PATH=${cache}/cuda XDG_CACHE_HOME=${cache})
  # PoCL would compile each kernel a second time, for the size of its first launch.
  if(NOT name STREQUAL random_programs_drivers)
    list(APPEND environment POCL_WORK_GROUP_SPECIALIZATION=0)
  endif()
  if(BECK_SANITIZE)
    list(APPEND environment
         ASAN_OPTIONS=allocator_may_return_null=1:protect_shadow_gap=0:intercept_tls_get_addr=0
         LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.supp:print_suppressions=0
         UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0)
  endif()
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
  if(name IN_LIST slow_tests)
    set_property(TEST ${name} PROPERTY LABELS slow)
  endif()
  if(TARGET ${ARGV1} AND NOT ARGN MATCHES "[/$]")
    list(JOIN ARGN " " command)
    set_property(GLOBAL APPEND_STRING PROPERTY BECK_PORTABLE_TESTS "${name} ${command}\n")
  endif()
endfunction()

# beck_test_program(NAME [SOURCES ...] [LIBRARIES ...]) builds the folder's NAME.c or NAME.cpp.
function(beck_test_program name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  file(GLOB main ${name}.c ${name}.cpp)
  add_executable(${name} ${main} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} beck_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# beck_test(NAME [SOURCES ...] [LIBRARIES ...]) also runs it as a test.
function(beck_test name)
  beck_test_program(${name} ${ARGN})
  beck_add_test(${name} ${name})
endfunction()

# beck_oclgrind_test(NAME [PROGRAM other] [FILTER pattern] [ARGUMENTS ...]) runs a program of
# beck_test under Oclgrind's race and bounds checks, as NAME_oclgrind. FILTER is BECK_TEST_FILTER.
function(beck_oclgrind_test name)
  cmake_parse_arguments(TEST "" "PROGRAM;FILTER" "ARGUMENTS" ${ARGN})
  if(NOT TEST_PROGRAM)
    set(TEST_PROGRAM ${name})
  endif()
  beck_add_test(${name}_oclgrind ${PROJECT_SOURCE_DIR}/tests/support/oclgrind.sh
                $<TARGET_FILE:${TEST_PROGRAM}> ${TEST_ARGUMENTS})
  set_property(TEST ${name}_oclgrind APPEND PROPERTY ENVIRONMENT BECK_TEST_FILTER=${TEST_FILTER})
  set_property(TEST ${name}_oclgrind PROPERTY LABELS oclgrind)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# The tests that need no path, as a name and a command each, for scripts/run_binaries.py.
get_property(portable_tests GLOBAL PROPERTY BECK_PORTABLE_TESTS)
file(WRITE ${PROJECT_BINARY_DIR}/tests/bin/tests.txt "${portable_tests}")
