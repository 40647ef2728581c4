offload_add_layer(PluginIpc
  SOURCES
    DescriptorServer.cpp
    IpcExchange.cpp
  PUBLIC PluginMemory)
