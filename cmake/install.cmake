# What `cmake --install` puts where. No installed file names the prefix, so the tree may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS beck_shared beck_static EXPORT beck INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS beck_cli)
install(DIRECTORY include/beck TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/beck)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/beck)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/beck)
install(EXPORT beck NAMESPACE beck:: FILE beckConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(beckConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/beckConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH from_pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/beck.pc.in beck.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/beck.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A package and a component of its own, so that nothing else comes to need MPI.
if(TARGET beck_mpi)
  install(TARGETS beck_mpi EXPORT beck-mpiTargets LIBRARY COMPONENT mpi
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT beck-mpiTargets NAMESPACE beck:: DESTINATION ${package_folder}-mpi COMPONENT mpi)
  install(FILES cmake/beck-mpiConfig.cmake DESTINATION ${package_folder}-mpi COMPONENT mpi)
endif()

# The tool writes its own page.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT beck.1 COMMAND beck_cli man > beck.1 DEPENDS beck_cli)
  add_custom_target(beck_man_page ALL DEPENDS beck.1)
  install(FILES ${PROJECT_BINARY_DIR}/beck.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
