find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(LIBARCHIVE_INCLUDE_DIR archive.h REQUIRED) # io/stream/libarchive.h loads the library
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED) # only the headers: drivers are loaded at run time
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/codegen)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/src/mpi/[^/]*$")
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS codegen/*.inc primitives/*.inc doctor/*.inc verify/*.inc
     math/dialect_*.h)

add_custom_command(
  OUTPUT ${generated}/codegen/embedded.c
  BYPRODUCTS ${generated}/codegen/embedded.h
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${generated}/codegen/embedded
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding kernel source"
  VERBATIM)

# The math that kernels draw on (codegen/library.h). Defining the dialect's guard keeps it out.
set(library ${generated}/codegen/library_source)
file(GLOB_RECURSE library_inputs CONFIGURE_DEPENDS math/*.h math/*.inc graph/*op*.h)
add_custom_command(
  OUTPUT ${library}.c
  BYPRODUCTS ${library}.h ${library}.i
  COMMAND ${CMAKE_C_COMPILER} -E -P -undef -nostdinc -DBECK_DIALECT_H -I${CMAKE_CURRENT_SOURCE_DIR}
          -include graph/op_functions.h -x c /dev/null -o ${library}.i
  COMMAND ${CMAKE_COMMAND} -DFILES=${library}.i -DOUTPUT=${library}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${library_inputs} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding the math library"
  VERBATIM)

# An archive with every symbol visible to the linker, which the tests of internals need.
add_library(beck_internal STATIC ${sources} ${generated}/codegen/embedded.c ${library}.c)
set_target_properties(beck_internal PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(beck_internal PUBLIC ${PROJECT_SOURCE_DIR}/include . ${generated}
                           PRIVATE ${XXHASH_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR} ${LIBARCHIVE_INCLUDE_DIR})
target_compile_definitions(beck_internal PRIVATE BECK_VERSION="${PROJECT_VERSION}")
target_compile_options(beck_internal PRIVATE ${BECK_SOURCE_WARNINGS})
# fastest_loops asks the processor before any of this file runs.
set(vector_options -O3 -fno-strict-aliasing)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND vector_options -mavx2 -mfma)
endif()
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  list(APPEND vector_options -Wno-pass-failed)
endif()
set_source_files_properties(ref/vector_loops.c PROPERTIES COMPILE_OPTIONS "${vector_options}")
set(system_libraries Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS} m)
target_link_libraries(beck_internal PUBLIC ${system_libraries})

# The libraries for users are made of the same objects, and show only the names marked BK_API.
set(objects $<TARGET_OBJECTS:beck_internal>)
add_library(beck_shared SHARED ${objects})
target_link_libraries(beck_shared PRIVATE ${system_libraries})
# Worker threads and exit handlers outlive dlclose, so the code must too.
target_link_options(beck_shared PRIVATE LINKER:-z,nodelete,-Bsymbolic-functions,--exclude-libs,ALL)
set_target_properties(beck_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Hidden names still clash in a static link, so the objects are merged and those names made local.
add_custom_command(
  OUTPUT beck.o
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:beck_internal> -o merged.o
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden merged.o beck.o
  BYPRODUCTS merged.o
  DEPENDS beck_internal
  COMMENT "Hiding the static library's internal names"
  VERBATIM)
add_library(beck_static STATIC beck.o)
target_link_libraries(beck_static INTERFACE "$<BUILD_INTERFACE:${system_libraries}>"
                      "$<INSTALL_INTERFACE:z;pthread;dl;m>")

foreach(target beck_shared beck_static)
  add_dependencies(${target} beck_internal)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME beck LINKER_LANGUAGE C
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
set_target_properties(beck_shared PROPERTIES EXPORT_NAME beck)
set_target_properties(beck_static PROPERTIES EXPORT_NAME static)
add_library(beck::beck ALIAS beck_shared)
add_library(beck::static ALIAS beck_static)
