# Registered libraries, their loaded images, and device numbers.
offload_add_layer(OmpTargetRegistry
  SOURCES Device.cpp Library.cpp Program.cpp Runtime.cpp SharedVariables.cpp
  PUBLIC OmpTargetLaunch)
