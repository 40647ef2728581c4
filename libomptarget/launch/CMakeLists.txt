# Running a target region.
offload_add_layer(OmpTargetLaunch
  SOURCES DeviceOutput.cpp DeviceServices.cpp FortranStatements.cpp Kernel.cpp
    PrivateCopies.cpp Region.cpp
  PUBLIC OmpTargetMapping)
