# The installed tree. It has the build folder's layout, and may be moved as a whole.

# Our libraries have the names of LLVM's, so they must stay off the default path.
set(own_prefix /opt/level-zero-offload)
if(PROJECT_IS_TOP_LEVEL AND CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE ${own_prefix})
endif()

# install_in(<folder> <run path> <target>...)
# The targets are linked with their final run path. CMake would otherwise pad it
# with empty entries, which stand for the working folder.
function(install_in folder run_path)
  set_target_properties(${ARGN} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH ${run_path} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${ARGN} DESTINATION ${folder})
endfunction()

install_in(bin $ORIGIN/../lib llvm-offload-device-info offload-cc offload-fc offload-opt
  offload-run)
install_in(lib $ORIGIN LLVMOffload omptarget ze_portable)
install_in(lib $ORIGIN offload-simulator offload-relaunch)
if(TARGET ur_adapter_offload)
  install_in(lib $ORIGIN ur_adapter_offload)
endif()
install_in(libexec/level-zero $ORIGIN/../../lib ze-portable-compiler device-link
  linker-wrapper OffloadFrontEnd)

set(built ${PROJECT_BINARY_DIR})
install(PROGRAMS ${built}/bin/offload-c++ ${built}/bin/offload-get-intel-driver
  DESTINATION bin)
install(FILES ${built}/lib/libomptarget-spirv.bc ${built}/lib/libc-spirv.bc
  ${built}/lib/libfortran-spirv.bc DESTINATION lib)
install(FILES ${built}/share/level-zero.cfg DESTINATION share)

set(source ${PROJECT_SOURCE_DIR})
install(DIRECTORY ${source}/include/offload DESTINATION include)
set(docs share/doc/level-zero-offload)
install(FILES ${source}/README.md ${source}/CHANGELOG.md ${source}/CONTRIBUTING.md
  ${source}/LICENSE DESTINATION ${docs})
install(DIRECTORY ${source}/docs ${source}/examples DESTINATION ${docs}
  REGEX "examples/CMakeLists\\.txt$" EXCLUDE)

include(CMakePackageConfigHelpers)
configure_file(LevelZeroOffloadConfig.cmake.in LevelZeroOffloadConfig.cmake @ONLY)
# Public names last, so any later release serves.
write_basic_package_version_file(LevelZeroOffloadConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LevelZeroOffloadConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/LevelZeroOffloadConfigVersion.cmake
  ${source}/cmake/LevelZeroOffloadFunctions.cmake ${source}/cmake/Embed.cmake
  DESTINATION lib/cmake/LevelZeroOffload)

foreach(module level-zero-offload level-zero-offload-openmp)
  configure_file(${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${module}.pc DESTINATION lib/pkgconfig)
endforeach()
