add_library(PluginHost STATIC src/HostPlugin.cpp src/HostProgram.cpp)
target_include_directories(PluginHost PRIVATE include)
target_link_libraries(PluginHost
  PRIVATE PluginCommon LLVMBinaryFormat ${CMAKE_DL_LIBS})
