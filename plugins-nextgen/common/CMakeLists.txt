add_library(PluginCommon STATIC
  src/AllocationMap.cpp
  src/CopyPipeline.cpp
  src/DescriptorServer.cpp
  src/DeviceImage.cpp
  src/ElfImage.cpp
  src/GenericDevice.cpp
  src/GenericKernel.cpp
  src/GenericProgram.cpp
  src/GenericQueue.cpp
  src/HostEvents.cpp
  src/HostRegistry.cpp
  src/IpcExchange.cpp
  src/MemoryManager.cpp
  src/MemoryPool.cpp
  src/ModuleCache.cpp
  src/OffloadError.cpp
  src/QueueBacklog.cpp
  src/QueueProgress.cpp
  src/Recording.cpp
  src/SPIRVInterface.cpp
  src/Texture.cpp
  src/Timing.cpp
  src/Transfer.cpp
  src/WorkTracker.cpp)
target_include_directories(PluginCommon PUBLIC include)
target_link_libraries(PluginCommon
  PUBLIC OffloadHeaders OffloadSupport Threads::Threads
  PRIVATE deps::LLVMObject deps::SPIRVTools)
# In one batch, an allocation is inlined through the manager, the pool and the map.
set_target_properties(PluginCommon PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
