offload_add_layer(OffloadSPIRVWriter
  SOURCES Builder.cpp Calls.cpp Functions.cpp Instructions.cpp Module.cpp
  PUBLIC OffloadDevicePasses)
target_include_directories(OffloadSPIRVWriter PRIVATE ${SPIRV_HEADERS_DIR})
