# What the passes share with each other and with the SPIR-V writer.
offload_add_layer(OffloadLinkCommon
  SOURCES
    Callers.cpp
    Describe.cpp
    DeviceRuntime.cpp
    IRUtils.cpp
    SPIRVForms.cpp
  PUBLIC OffloadDeviceABI deps::LLVMShared)
target_include_directories(OffloadLinkCommon SYSTEM PUBLIC ${SPIRV_HEADERS_DIR})
