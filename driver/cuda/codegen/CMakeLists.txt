# The CUDA code generator, which runs in the compiler's process.
offload_add_layer(ZePortableCUDACodeGen
  SOURCES Atomics.cpp CompileToPTX.cpp Kernels.cpp Loads.cpp Mathematics.cpp
    Variables.cpp
  PUBLIC ZePortableIR ZePortablePTXImage
  PRIVATE ZePortableCUDAMath)
