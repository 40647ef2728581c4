# The devices and queues of liboffload.
offload_add_layer(OmpTargetDevice
  SOURCES HostMemory.cpp OffloadDevice.cpp Stream.cpp
  PUBLIC OmpTargetBase)
