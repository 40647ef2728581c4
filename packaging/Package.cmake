# The Debian package, which `cpack` makes in the build folder.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME level-zero-offload)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGING_INSTALL_PREFIX ${own_prefix})
set(CPACK_STRIP_FILES ON)
# Whatever the umask is.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The maintainers of level-zero-offload")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Runs OpenMP target regions and liboffload programs on Intel GPUs, or through a
bundled driver on the CPU or an NVIDIA GPU. It stands beside Debian's own
libomptarget and liboffload, in ${own_prefix}.")

# dpkg-shlibdeps finds the libraries, but for LLVM's, which the run path reaches by
# another package's link. The rest is for building programs: clang, its linker wrapper
# and its packager, omp.h and OffloadAPI.h.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libllvm22, clang-22, clang-tools-22, llvm-22, libomp-22-dev, liboffload-22-dev")
# The loader and Intel's driver are opened at run time, if they are there. The driver
# opens its compiler likewise, and does not depend on it. Debian 12 has both in
# intel-opencl-icd, at a version that knows few GPUs.
cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_CODENAME)
if(release STREQUAL bookworm)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libze1)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-22, intel-opencl-icd")
else()
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libze1, libze-intel-gpu1, libigc2, libigdfcl2")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-22, intel-ocloc")
endif()

include(CPack)
