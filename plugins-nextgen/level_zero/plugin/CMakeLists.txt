offload_add_layer(PluginLevelZero
  SOURCES
    L0Diagnosis.cpp
    L0Importer.cpp
    L0Plugin.cpp
  PUBLIC PluginCommon
  PRIVATE PluginL0Device ${CMAKE_DL_LIBS})
