offload_add_layer(OffloadDeviceLowering
  SOURCES Regions.cpp Kernels.cpp SharedLocals.cpp Loops.cpp Recursion.cpp
    MergeBarriers.cpp SpinLoops.cpp TeamSizes.cpp ThreadState.cpp
  PUBLIC OffloadDeviceABI deps::LLVMShared)
