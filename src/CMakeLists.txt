find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/kernel)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB embedded CONFIGURE_DEPENDS kernel/templates/*.inc math/dialect_*.h)

add_custom_command(
  OUTPUT ${generated}/kernel/embedded.c
  BYPRODUCTS ${generated}/kernel/embedded.h
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${generated}/kernel/embedded
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding kernel source"
  VERBATIM)

# An archive with every symbol visible to the linker, which the tests of internals need.
add_library(beck_internal STATIC ${sources} ${generated}/kernel/embedded.c)
set_target_properties(beck_internal PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(beck_internal PUBLIC ${PROJECT_SOURCE_DIR}/include . ${generated}
                           PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(beck_internal PRIVATE BECK_VERSION="${PROJECT_VERSION}")
target_compile_options(beck_internal PRIVATE ${BECK_SOURCE_WARNINGS})
target_link_libraries(beck_internal PUBLIC Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS} m)
