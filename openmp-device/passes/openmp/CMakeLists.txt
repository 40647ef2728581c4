offload_add_layer(OffloadOpenMPPasses
  SOURCES
    Cancellation.cpp
    Divisions.cpp
    Hooks.cpp
    Kernels.cpp
    Loops.cpp
    MergeBarriers.cpp
    Recursion.cpp
    Reductions.cpp
    Regions.cpp
    ResumableKernel.cpp
    SharedLocals.cpp
    SpinLoops.cpp
    TargetKernel.cpp
    Tasks.cpp
    TeamSizes.cpp
    ThreadState.cpp
    Workers.cpp
  PUBLIC OffloadLinkCommon)
# LLVM's headers take most of the time to compile.
set_property(TARGET OffloadOpenMPPasses PROPERTY UNITY_BUILD_BATCH_SIZE 0)
