offload_add_layer(PluginInterface
  SOURCES
    AllocationMap.cpp
    GenericDevice.cpp
    GenericKernel.cpp
    GenericProgram.cpp
    Stream.cpp
    Timing.cpp
  PUBLIC PluginBinary Threads::Threads)
