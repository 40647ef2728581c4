offload_add_layer(PluginL0Program
  SOURCES
    L0Compile.cpp
    L0Confinement.cpp
    L0Kernel.cpp
    L0Launch.cpp
    L0Module.cpp
    L0Program.cpp
    L0SplitModule.cpp
    L0Tuning.cpp
  PUBLIC PluginL0Context OffloadSPIRV)
