find_library(OFFLOAD_LIBOMP omp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(omptarget SHARED
  api/BlockCopy.cpp
  api/CompilerAPI.cpp
  api/InteropAPI.cpp
  api/UserAPI.cpp
  base/Report.cpp
  base/Settings.cpp
  device/OffloadDevice.cpp
  device/HostMemory.cpp
  device/Stream.cpp
  diagnostics/Observers.cpp
  diagnostics/Ompt.cpp
  diagnostics/OmptDevice.cpp
  diagnostics/CallSite.cpp
  launch/DeviceOutput.cpp
  launch/DeviceServices.cpp
  launch/Kernel.cpp
  launch/Region.cpp
  mapping/Attachment.cpp
  mapping/MapList.cpp
  mapping/MapClauses.cpp
  mapping/MappingTable.cpp
  mapping/MemberPointers.cpp
  mapping/MappingAllocator.cpp
  mapping/TransferPlan.cpp
  registry/Device.cpp
  registry/Library.cpp
  registry/Program.cpp
  registry/Runtime.cpp
  registry/SharedVariables.cpp)
target_include_directories(omptarget PRIVATE
  base device diagnostics launch mapping registry)
target_link_libraries(omptarget PRIVATE
  LLVMOffload OffloadDeviceABI OffloadSupport ${OFFLOAD_LIBOMP})
set_target_properties(omptarget PROPERTIES SOVERSION 22.1)
offload_export_only(omptarget exports.map)
# libomp keeps pointers to our functions.
target_link_options(omptarget PRIVATE LINKER:-z,nodelete)
