offload_add_layer(ZePortableCUDA
  SOURCES
    CudaClock.cpp
    CudaDevice.cpp
    CudaGraph.cpp
    CudaMarker.cpp
    CudaModule.cpp
    CudaStream.cpp
    FillKernel.cpp
    LibCuda.cpp
    PrintfPool.cpp
  PUBLIC ZePortableBackend ZePortablePTXImage
  PRIVATE ${CMAKE_DL_LIBS})
