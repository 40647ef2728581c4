offload_add_layer(OffloadSPIRVWriter
  SOURCES Builder.cpp Calls.cpp Functions.cpp Instructions.cpp Module.cpp
  PUBLIC deps::LLVMShared PRIVATE OffloadLinkCommon OffloadSupportHeaders)
