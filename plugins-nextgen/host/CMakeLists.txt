offload_add_layer(PluginHost
  SOURCES
    HostPlugin.cpp
    HostProgram.cpp
  PUBLIC PluginCommon
  PRIVATE LLVMBinaryFormat ${CMAKE_DL_LIBS})
