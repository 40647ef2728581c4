add_library(LLVMOffload SHARED
  DeviceAPI.cpp
  DeviceChoice.cpp
  Entry.cpp
  EventAPI.cpp
  ImageAPI.cpp
  KernelAPI.cpp
  MemoryAPI.cpp
  NativeAPI.cpp
  ProgramAPI.cpp
  QueueAPI.cpp
  Results.cpp
  Runtime.cpp
  SharingAPI.cpp
  SymbolAPI.cpp
  TraceAPI.cpp
  tracing/Calls.cpp
  tracing/Digest.cpp
  tracing/Recorder.cpp
  tracing/Summary.cpp
  tracing/Timeline.cpp
  tracing/Writer.cpp)
target_include_directories(LLVMOffload PRIVATE .)
target_link_libraries(LLVMOffload
  PUBLIC OffloadHeaders
  PRIVATE PluginCommon PluginHost PluginLevelZero)
set_target_properties(LLVMOffload PROPERTIES SOVERSION 22.1)
offload_export_only(LLVMOffload exports.map)
# Worker threads and drivers outlive a dlclose.
target_link_options(LLVMOffload PRIVATE LINKER:-z,nodelete)
