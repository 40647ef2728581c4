# What other projects get: the targets of a subproject, an installation, a package.

# With these dependencies, building a program builds all that it needs to run.
add_library(LevelZeroOffloadAPI INTERFACE)
add_library(LevelZeroOffload::Offload ALIAS LevelZeroOffloadAPI)
target_link_libraries(LevelZeroOffloadAPI INTERFACE LLVMOffload)
set_target_properties(LevelZeroOffloadAPI PROPERTIES OFFLOAD_PREFIX ${PROJECT_BINARY_DIR}
  OFFLOAD_HEADERS ${PROJECT_SOURCE_DIR}/include/offload)
add_dependencies(LevelZeroOffloadAPI ze_portable ze-portable-compiler)

add_custom_target(LevelZeroOffloadOpenMP)
add_dependencies(LevelZeroOffloadOpenMP
  LevelZeroOffloadAPI omptarget device-link OffloadFrontEnd)

if(OFFLOAD_INSTALL)
  include(Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(Package.cmake)
  endif()
endif()
