offload_add_layer(PluginL0Queue
  SOURCES
    L0Batch.cpp
    L0Clock.cpp
    L0CommandList.cpp
    L0Event.cpp
    L0Queue.cpp
    L0StampReader.cpp
  PUBLIC PluginL0Program)
