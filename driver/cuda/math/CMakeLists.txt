# The mathematics library of NVIDIA GPUs, as bitcode. Its calls of __nvvm_reflect
# must stay until the GPU is known.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/MathLibrary.bc)
offload_add_device_bitcode(${bitcode} OPTIONS -mllvm -nvvm-reflect-enable=false
  DEPENDS Arithmetic.h Constants.h Exponentials.h Logarithms.h Special.h Trigonometry.h
    ../../compiler/library/Math.h ../../compiler/library/MathFunctions.def)

offload_add_layer(ZePortableCUDAMath SOURCES MathLibraryBitcode.cpp
  PUBLIC ZePortableDeviceLibrary)
offload_embed(ZePortableCUDAMath ${bitcode} MathLibrary)
