# The mends that offload-fc makes in flang's own intermediate form.
offload_add_layer(OffloadHLFIR
  SOURCES
    CommonBlocks.cpp
    Components.cpp
    DeviceVariables.cpp
    Directives.cpp
    Extents.cpp
    FirstPrivates.cpp
    HLFIR.cpp
    Isolation.cpp
    LoopVariables.cpp
    Loops.cpp
    MapNames.cpp
    Mappers.cpp
    Maps.cpp
    Mends.cpp
    Procedures.cpp
    Reductions.cpp
    Scalars.cpp
    Sections.cpp
    SerialCode.cpp
    Strides.cpp
  PUBLIC deps::LLVMShared
  PRIVATE OffloadDeviceABI)
