offload_add_layer(PluginL0Device
  SOURCES
    L0Device.cpp
    L0InfoTree.cpp
    L0Native.cpp
    L0Topology.cpp
  PUBLIC PluginL0Memory)
