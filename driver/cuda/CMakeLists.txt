add_library(ZePortableCUDA STATIC
  CudaClock.cpp
  CudaDevice.cpp
  CudaGraph.cpp
  CudaMarker.cpp
  CudaModule.cpp
  CudaStream.cpp
  FillKernel.cpp
  LibCuda.cpp
  PrintfPool.cpp)
target_link_libraries(ZePortableCUDA PRIVATE ZePortableBackend ${CMAKE_DL_LIBS})

target_sources(ze_portable_compiler PRIVATE
  codegen/Atomics.cpp
  codegen/CompileToPTX.cpp
  codegen/Kernels.cpp
  codegen/Variables.cpp)
