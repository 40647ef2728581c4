offload_add_layer(PluginL0Context
  SOURCES
    L0Api.cpp
    L0Architecture.cpp
    L0Context.cpp
    L0DeviceCore.cpp
    L0DeviceInfo.cpp
    L0HostPins.cpp
    L0Options.cpp
    L0Wait.cpp
  PUBLIC PluginCommon deps::LevelZero
  PRIVATE ${CMAKE_DL_LIBS})
