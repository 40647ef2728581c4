add_subdirectory(API)
add_subdirectory(tracing)

add_library(LLVMOffload SHARED
  src/DeviceAPI.cpp
  src/DeviceChoice.cpp
  src/DeviceRelease.cpp
  src/EntryPoints.cpp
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
  src/TraceAPI.cpp)
target_link_libraries(LLVMOffload
  PUBLIC OffloadHeaders
  PRIVATE OffloadAPITable OffloadTracing PluginCommon PluginHost PluginLevelZero)
# In one batch, an entry point and its implementation are inlined together.
set_target_properties(LLVMOffload PROPERTIES SOVERSION 22.1 UNITY_BUILD_BATCH_SIZE 0)
offload_export_only(LLVMOffload API/exports.map)
offload_optimize_across_layers(LLVMOffload)
# Worker threads and drivers outlive a dlclose.
target_link_options(LLVMOffload PRIVATE LINKER:-z,nodelete)
