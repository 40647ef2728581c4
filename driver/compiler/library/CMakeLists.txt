# offload_add_device_bitcode(<output> DEPENDS <header>... [OPTIONS <option>...])
# Compiles Library.cpp of the current folder with its compile_flags.txt.
function(offload_add_device_bitcode output)
  cmake_parse_arguments(PARSE_ARGV 1 bitcode "" "" "DEPENDS;OPTIONS")
  add_custom_command(OUTPUT ${output}
    COMMAND ${OFFLOAD_CLANG} @compile_flags.txt -ffp-contract=off -O2
      -fno-unroll-loops -fno-slp-vectorize ${bitcode_OPTIONS} -emit-llvm
      -c Library.cpp -o ${output}
    # The bitcode holds its source's name, which must not depend on the checkout's place.
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS Library.cpp compile_flags.txt ${bitcode_DEPENDS}
    VERBATIM)
endfunction()

# The device library, as bitcode. Clang's NVPTX target has the neutral IR's
# pointers and calling convention, and nothing in the result is particular to it.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/DeviceLibrary.bc)
offload_add_device_bitcode(${bitcode}
  DEPENDS Images.h Math.h MathFunctions.def DevicePrintf.h
    ../interface/ImageLayout.h ../interface/PrintfFormat.h)

offload_add_layer(ZePortableDeviceLibrary SOURCES DeviceLibraryBitcode.cpp
  PUBLIC deps::LLVMHeaders)
offload_embed(ZePortableDeviceLibrary ${bitcode} DeviceLibrary)
