# The CUDA code generator, which runs in the compiler's process.
offload_add_layer(ZePortableCUDACodeGen
  SOURCES Atomics.cpp CompileToPTX.cpp Kernels.cpp Libclc.cpp Variables.cpp
  PUBLIC ZePortableIR ZePortablePTXImage)

find_file(OFFLOAD_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc REQUIRED)
configure_file(${OFFLOAD_LIBCLC} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} COPYONLY)
