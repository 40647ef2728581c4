offload_add_layer(PluginBinary
  SOURCES
    Binary.cpp
    ElfImage.cpp
    ModuleCache.cpp
    OffloadError.cpp
    SPIRVInterface.cpp
  PUBLIC OffloadHeaders OffloadSupport
  PRIVATE OffloadSPIRV deps::LLVMObject)
