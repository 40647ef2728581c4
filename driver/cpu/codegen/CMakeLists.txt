# The CPU code generator, which runs in the compiler's process.
offload_add_layer(ZePortableCPUCodeGen
  SOURCES
    AccessOrder.cpp
    Arithmetic.cpp
    CompileForCPU.cpp
    Divergence.cpp
    FaultChecks.cpp
    Fibers.cpp
    GroupFunction.cpp
    ItemCode.cpp
    ItemStorage.cpp
    Kernel.cpp
    Regions.cpp
    Rows.cpp
    StridedLoops.cpp
    Synchronization.cpp
    UnitStrides.cpp
    VectorMath.cpp
  PUBLIC ZePortableIR
  PRIVATE ZePortableKernelABI)
set_property(TARGET ZePortableCPUCodeGen PROPERTY UNITY_BUILD_BATCH_SIZE 12)
