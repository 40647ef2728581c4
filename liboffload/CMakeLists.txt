add_library(LLVMOffload SHARED
  src/DeviceAPI.cpp
  src/DeviceChoice.cpp
  src/Entry.cpp
  src/EventAPI.cpp
  src/KernelAPI.cpp
  src/MemoryAPI.cpp
  src/NativeAPI.cpp
  src/ProgramAPI.cpp
  src/QueueAPI.cpp
  src/Results.cpp
  src/Runtime.cpp
  src/SharingAPI.cpp
  src/SymbolAPI.cpp
  src/TextureAPI.cpp
  src/TraceAPI.cpp
  tracing/Calls.cpp
  tracing/Digest.cpp
  tracing/Recorder.cpp
  tracing/Summary.cpp
  tracing/Timeline.cpp
  tracing/Writer.cpp)
target_include_directories(LLVMOffload PRIVATE . src)
target_link_libraries(LLVMOffload
  PUBLIC OffloadHeaders
  PRIVATE PluginCommon PluginHost PluginLevelZero)
set_target_properties(LLVMOffload PROPERTIES SOVERSION 22.1)
offload_export_only(LLVMOffload API/exports.map)
# Worker threads and drivers outlive a dlclose.
target_link_options(LLVMOffload PRIVATE LINKER:-z,nodelete)
