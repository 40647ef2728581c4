# The compiler's ABI, errors and settings.
offload_add_layer(OmpTargetBase
  SOURCES HostABI.cpp Report.cpp Settings.cpp
  PUBLIC LLVMOffload OffloadDeviceABI OffloadSupport ${OFFLOAD_LIBOMP})
