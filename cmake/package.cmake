# The Debian package. Drivers and the C compiler are found at run time, so it does not depend on them.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Beck authors")
set(CPACK_PACKAGE_DESCRIPTION "Beck fuses whole-array arithmetic into kernels for the CPU, OpenCL and CUDA.
This package has the libraries, the C and C++ headers and the beck tool.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};beck;Unspecified;/") # without libbeck-mpi
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13t64 | libarchive13") # loaded on demand
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, zlib1g-dev")
include(CPack)
