add_library(PluginLevelZero STATIC
  context/L0Api.cpp
  context/L0Architecture.cpp
  context/L0Context.cpp
  context/L0DeviceInfo.cpp
  context/L0HostPins.cpp
  context/L0Options.cpp
  context/L0Wait.cpp
  program/L0Kernel.cpp
  program/L0Launch.cpp
  program/L0Module.cpp
  program/L0Program.cpp
  program/L0Tuning.cpp
  queue/L0Batch.cpp
  queue/L0Clock.cpp
  queue/L0Event.cpp
  queue/L0Queue.cpp
  queue/L0Timeline.cpp
  memory/L0Ipc.cpp
  memory/L0Memory.cpp
  memory/L0Texture.cpp
  device/L0Device.cpp
  device/L0InfoTree.cpp
  device/L0Native.cpp
  device/L0Topology.cpp
  plugin/L0Diagnosis.cpp
  plugin/L0Importer.cpp
  plugin/L0Plugin.cpp)
target_include_directories(PluginLevelZero PRIVATE
  context program queue memory device plugin ${SPIRV_HEADERS_DIR})
target_link_libraries(PluginLevelZero
  PRIVATE PluginCommon deps::LevelZero ${CMAKE_DL_LIBS})
