# What messages, OMPT tools and the trace learn about a construct.
offload_add_layer(OmpTargetDiagnostics
  SOURCES CallSite.cpp Observers.cpp Ompt.cpp OmptDevice.cpp
  PUBLIC OmpTargetDevice)
