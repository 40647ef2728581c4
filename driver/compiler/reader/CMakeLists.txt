# Translates SPIR-V to the neutral IR.
offload_add_layer(ZePortableReader
  SOURCES
    Arithmetic.cpp
    Atomics.cpp
    Binary.cpp
    Calls.cpp
    Composites.cpp
    Conversions.cpp
    EntryPoints.cpp
    FloatFunctions.cpp
    Functions.cpp
    Globals.cpp
    Groups.cpp
    Images.cpp
    Memory.cpp
    OpenCLStd.cpp
    Reader.cpp
    WorkItem.cpp
  PUBLIC ZePortableIR OffloadSPIRV)
set_property(TARGET ZePortableReader PROPERTY UNITY_BUILD_BATCH_SIZE 16)
