add_library(PluginHost STATIC HostPlugin.cpp HostProgram.cpp)
target_link_libraries(PluginHost
  PRIVATE PluginCommon LLVMBinaryFormat ${CMAKE_DL_LIBS})
