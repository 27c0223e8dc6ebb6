file(GLOB sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/bench/*.c)

add_executable(beck_cli ${sources})
set_target_properties(beck_cli PROPERTIES OUTPUT_NAME beck RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(beck_cli PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(beck_cli PRIVATE ${BECK_SOURCE_WARNINGS})
target_link_libraries(beck_cli PRIVATE beck_internal)
