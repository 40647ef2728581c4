# The device library, as bitcode. Clang's NVPTX target has the neutral IR's
# pointers and calling convention, and nothing in the result is particular to it.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/DeviceLibrary.bc)
add_custom_command(OUTPUT ${bitcode}
  COMMAND ${OFFLOAD_CLANG} @compile_flags.txt -ffp-contract=off -O2
    -fno-unroll-loops -fno-slp-vectorize -emit-llvm -c Library.cpp -o ${bitcode}
  # The bitcode holds its source's name, which must not depend on the checkout's place.
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Library.cpp Images.h Libclc.h Math.h MathFunctions.def DevicePrintf.h
    ../interface/ImageLayout.h ../interface/PrintfFormat.h compile_flags.txt
  VERBATIM)

offload_add_layer(ZePortableDeviceLibrary SOURCES DeviceLibraryBitcode.cpp
  PUBLIC deps::LLVMHeaders)
offload_embed(ZePortableDeviceLibrary ${bitcode} DeviceLibrary)
