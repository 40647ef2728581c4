offload_add_layer(PluginL0Memory
  SOURCES
    L0Ipc.cpp
    L0Memory.cpp
    L0Texture.cpp
  PUBLIC PluginL0Queue)
