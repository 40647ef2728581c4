# The objects behind Level Zero's handles.
offload_add_layer(ZePortableCore
  SOURCES
    AddressMap.cpp
    Arguments.cpp
    BatchCache.cpp
    Command.cpp
    CommandList.cpp
    CommandQueue.cpp
    Context.cpp
    Deadline.cpp
    Device.cpp
    Driver.cpp
    EagerEngine.cpp
    Event.cpp
    HostFunction.cpp
    Image.cpp
    IpcExport.cpp
    IpcImport.cpp
    Kernel.cpp
    Memory.cpp
    MemoryUsers.cpp
    Module.cpp
    ModuleRequest.cpp
    NativeBinary.cpp
    Object.cpp
    Submitter.cpp
    Topology.cpp
  PUBLIC OffloadSPIRV ZePortableConfig
  PRIVATE deps::LLVMObject)
target_compile_options(ZePortableCore PRIVATE -fno-semantic-interposition)
set_property(TARGET ZePortableCore PROPERTY UNITY_BUILD_BATCH_SIZE 12)
