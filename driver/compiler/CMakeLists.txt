# What the driver library links to reach the compiler and to read its output.
add_library(ZePortableCompilerClient STATIC client/CompilerClient.cpp client/Printf.cpp)
target_include_directories(ZePortableCompilerClient PUBLIC interface client)
target_link_libraries(ZePortableCompilerClient
  PUBLIC deps::LLVMSupport PRIVATE deps::LLVMObject ${CMAKE_DL_LIBS})

# The device library. Clang's NVPTX target has the neutral IR's pointers and
# calling convention; nothing in the result is particular to it.
add_custom_command(OUTPUT DeviceLibrary.bc
  COMMAND ${OFFLOAD_CLANG} --target=nvptx64-nvidia-cuda -nogpulib -std=c++20
    -ffreestanding -nostdlibinc -fno-exceptions -fno-convergent-functions
    -ffp-contract=off -O2 -fno-unroll-loops -fno-slp-vectorize -Wall -Wextra
    -Iinterface -emit-llvm -c library/Library.cpp -o ${CMAKE_CURRENT_BINARY_DIR}/DeviceLibrary.bc
  # The bitcode holds its source's name, which must not depend on the checkout's place.
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS library/Library.cpp library/Images.h library/Libclc.h library/Math.h
    library/Printf.h library/MathFunctions.def interface/ImageLayout.h
    interface/PrintfFormat.h
  VERBATIM)

find_file(OFFLOAD_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc REQUIRED)
configure_file(${OFFLOAD_LIBCLC} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} COPYONLY)

# Back ends add their code generators to this with target_sources().
add_library(ze_portable_compiler SHARED
  ir/Load.cpp
  ir/Passes.cpp
  ir/Primitives.cpp
  program/Guard.cpp
  program/Link.cpp
  program/Options.cpp
  program/Reflection.cpp
  program/Translate.cpp
  reader/Arithmetic.cpp
  reader/Atomics.cpp
  reader/Binary.cpp
  reader/Calls.cpp
  reader/Composites.cpp
  reader/Conversions.cpp
  reader/EntryPoints.cpp
  reader/FloatFunctions.cpp
  reader/Functions.cpp
  reader/Globals.cpp
  reader/Groups.cpp
  reader/Images.cpp
  reader/Memory.cpp
  reader/OpenCLStd.cpp
  reader/Reader.cpp
  reader/WorkItem.cpp)
set_property(TARGET ze_portable_compiler PROPERTY UNITY_BUILD_BATCH_SIZE 10)
offload_embed(ze_portable_compiler ${CMAKE_CURRENT_BINARY_DIR}/DeviceLibrary.bc
  DeviceLibrary)
target_include_directories(ze_portable_compiler
  PUBLIC interface ir PRIVATE library program reader)
target_link_libraries(ze_portable_compiler
  PRIVATE OffloadSPIRV deps::LLVMShared ${CMAKE_DL_LIBS})
offload_export_only(ze_portable_compiler exports.map)
