# The device library, as bitcode. Clang's NVPTX target has the neutral IR's
# pointers and calling convention, and nothing in the result is particular to it.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/DeviceLibrary.bc)
add_custom_command(OUTPUT ${bitcode}
  COMMAND ${OFFLOAD_CLANG} --target=nvptx64-nvidia-cuda -nogpulib -std=c++20
    -ffreestanding -nostdlibinc -fno-exceptions -fno-convergent-functions
    -ffp-contract=off -O2 -fno-unroll-loops -fno-slp-vectorize -Wall -Wextra
    -I../interface -emit-llvm -c Library.cpp -o ${bitcode}
  # The bitcode holds its source's name, which must not depend on the checkout's place.
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Library.cpp Images.h Libclc.h Math.h MathFunctions.def DevicePrintf.h
    ../interface/ImageLayout.h ../interface/PrintfFormat.h
  VERBATIM)

offload_add_layer(ZePortableDeviceLibrary SOURCES DeviceLibraryBitcode.cpp
  PUBLIC deps::LLVMHeaders)
offload_embed(ZePortableDeviceLibrary ${bitcode} DeviceLibrary)
