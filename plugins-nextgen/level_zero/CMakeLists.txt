add_library(PluginLevelZero STATIC
  src/L0Api.cpp
  src/L0Architecture.cpp
  src/L0Batch.cpp
  src/L0Clock.cpp
  src/L0Context.cpp
  src/L0Device.cpp
  src/L0DeviceInfo.cpp
  src/L0Diagnosis.cpp
  src/L0Event.cpp
  src/L0HostPins.cpp
  src/L0Importer.cpp
  src/L0InfoTree.cpp
  src/L0Ipc.cpp
  src/L0Kernel.cpp
  src/L0Launch.cpp
  src/L0Memory.cpp
  src/L0Module.cpp
  src/L0Native.cpp
  src/L0Options.cpp
  src/L0Plugin.cpp
  src/L0Program.cpp
  src/L0Queue.cpp
  src/L0Texture.cpp
  src/L0Timeline.cpp
  src/L0Topology.cpp
  src/L0Tuning.cpp
  src/L0Wait.cpp)
target_include_directories(PluginLevelZero PRIVATE include ${SPIRV_HEADERS_DIR})
target_link_libraries(PluginLevelZero
  PRIVATE PluginCommon deps::LevelZero ${CMAKE_DL_LIBS})
