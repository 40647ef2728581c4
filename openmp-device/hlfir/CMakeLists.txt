# The mends that offload-fc makes in flang's own intermediate form.
offload_add_layer(OffloadHLFIR
  SOURCES
    Extents.cpp
    HLFIR.cpp
    Loops.cpp
    MapNames.cpp
    Maps.cpp
    Mends.cpp
    Scalars.cpp
    Sections.cpp
    Strides.cpp
  PUBLIC deps::LLVMShared
  PRIVATE OffloadDeviceABI)
