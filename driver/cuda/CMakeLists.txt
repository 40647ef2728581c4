# The header that the code generator and the run time share.
add_library(ZePortablePTXImage INTERFACE)
target_include_directories(ZePortablePTXImage INTERFACE include)

add_subdirectory(runtime)

target_link_libraries(ze_portable_compiler PRIVATE ZePortablePTXImage)
target_sources(ze_portable_compiler PRIVATE
  codegen/Atomics.cpp
  codegen/CompileToPTX.cpp
  codegen/Kernels.cpp
  codegen/Variables.cpp)
