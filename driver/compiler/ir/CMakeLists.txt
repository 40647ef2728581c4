# The neutral IR, and the passes on it that suit every back end.
offload_add_layer(ZePortableIR
  SOURCES Modules.cpp NeutralPasses.cpp Primitives.cpp Reachability.cpp
    RelocateImports.cpp Symbols.cpp
  PUBLIC ZePortableCompilerInterface ZePortableDeviceLibrary OffloadPassSupport
  PRIVATE OffloadSPIRV)
