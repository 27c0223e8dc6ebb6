cmake_minimum_required(VERSION 3.20)
project(beck VERSION 0.1.0 DESCRIPTION "Array programming with the same bits on every device"
        LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BECK_BUILD_TESTS "Build the tests and examples" OFF)
option(BECK_WERROR "Treat warnings as errors" OFF)
set(BECK_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${BECK_WERROR}>:-Werror>
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
# The interpreter is bound by the numerical contract like any kernel: docs/numerics.md.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize)
set(BECK_SOURCE_WARNINGS -Wconversion -Wmissing-prototypes)
if(BECK_SANITIZE)
  add_compile_options(-fsanitize=${BECK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${BECK_SANITIZE})
endif()

add_subdirectory(src)
if(EXISTS ${PROJECT_SOURCE_DIR}/cli/CMakeLists.txt)
  add_subdirectory(cli)
endif()
if(BECK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
