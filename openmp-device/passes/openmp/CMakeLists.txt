offload_add_layer(OffloadOpenMPPasses
  SOURCES
    Cancellation.cpp
    Divisions.cpp
    DynamicLocals.cpp
    Hooks.cpp
    Indices.cpp
    Kernels.cpp
    LightParameters.cpp
    Loops.cpp
    MergeBarriers.cpp
    Nests.cpp
    Recursion.cpp
    Reductions.cpp
    Regions.cpp
    Restrict.cpp
    ResumableKernel.cpp
    SerialCode.cpp
    SerialPlan.cpp
    SerialTeams.cpp
    SharedLocals.cpp
    SpinLoops.cpp
    Subgroups.cpp
    TargetKernel.cpp
    Tasks.cpp
    TeamSizes.cpp
    ThreadState.cpp
    TrimBarriers.cpp
    Uses.cpp
    Workers.cpp
  PUBLIC OffloadLinkCommon)
# LLVM's headers take most of the time to compile.
set_property(TARGET OffloadOpenMPPasses PROPERTY UNITY_BUILD_BATCH_SIZE 0)
