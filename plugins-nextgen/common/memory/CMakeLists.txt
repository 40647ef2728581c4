offload_add_layer(PluginMemory
  SOURCES
    CopyPipeline.cpp
    DeviceMemory.cpp
    HostRegistry.cpp
    MemoryManager.cpp
    MemoryPool.cpp
    Texture.cpp
    Transfer.cpp
  PUBLIC PluginQueue)
