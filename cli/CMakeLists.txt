file(GLOB sources CONFIGURE_DEPENDS *.c)

add_executable(beck_cli ${sources})
set_target_properties(beck_cli PROPERTIES OUTPUT_NAME beck RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(beck_cli PRIVATE ${BECK_SOURCE_WARNINGS})
target_link_libraries(beck_cli PRIVATE beck_bench beck_internal)

# --mpi loads libbeck-mpi from beside the tool, or from the installation's libraries.
include(GNUInstallDirs)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(ranks.c PROPERTIES COMPILE_DEFINITIONS
                            "MPI_LIBRARY=\"libbeck-mpi.so.${PROJECT_VERSION_MAJOR}\";LIBRARIES=\"${libraries}\"")
if(TARGET beck_mpi)
  add_dependencies(beck_cli beck_mpi)
endif()
