offload_add_layer(PluginMemory
  SOURCES
    CopyPipeline.cpp
    HostRegistry.cpp
    MemoryManager.cpp
    MemoryPool.cpp
    Texture.cpp
    Ticker.cpp
    Transfer.cpp
  PUBLIC PluginQueue)
