offload_add_layer(OffloadDeviceLowering
  SOURCES Directives.cpp Kernels.cpp Locals.cpp Loops.cpp Recursion.cpp
    Rendezvous.cpp SpinLoops.cpp TeamSizes.cpp ThreadState.cpp
  PUBLIC OffloadDeviceABI deps::LLVMShared)
