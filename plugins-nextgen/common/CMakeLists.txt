add_library(PluginCommon STATIC
  binary/DeviceImage.cpp
  binary/ElfImage.cpp
  binary/ModuleCache.cpp
  binary/OffloadError.cpp
  binary/SPIRVInterface.cpp
  interface/AllocationMap.cpp
  interface/GenericDevice.cpp
  interface/GenericKernel.cpp
  interface/GenericProgram.cpp
  interface/Timing.cpp
  queue/GenericQueue.cpp
  queue/HostEvents.cpp
  queue/QueueBacklog.cpp
  queue/QueueProgress.cpp
  queue/Recording.cpp
  queue/WorkTracker.cpp
  memory/CopyPipeline.cpp
  memory/HostRegistry.cpp
  memory/MemoryManager.cpp
  memory/MemoryPool.cpp
  memory/Texture.cpp
  memory/Transfer.cpp
  ipc/DescriptorServer.cpp
  ipc/IpcExchange.cpp)
target_include_directories(PluginCommon PUBLIC binary interface queue memory ipc)
target_link_libraries(PluginCommon
  PUBLIC OffloadHeaders OffloadSupport Threads::Threads
  PRIVATE deps::LLVMObject deps::SPIRVTools)
# In one batch, an allocation is inlined through the manager, the pool and the map.
set_target_properties(PluginCommon PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
