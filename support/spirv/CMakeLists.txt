# Reads and patches SPIR-V. Some users link LLVM statically and others share it,
# so each brings its own LLVM Support.
offload_add_layer(OffloadSPIRV
  SOURCES SPIRVConfinement.cpp SPIRVModule.cpp SPIRVParse.cpp SPIRVSpecialize.cpp
    SPIRVSplit.cpp SPIRVSplitAnalysis.cpp
  PUBLIC deps::LLVMHeaders deps::SPIRVTools)
# In a batch, a user that never parses would still link SPIRV-Tools.
set_property(TARGET OffloadSPIRV PROPERTY UNITY_BUILD OFF)
