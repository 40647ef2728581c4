find_library(OFFLOAD_LIBOMP omp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(omptarget SHARED
  Accelerator.cpp
  Attachment.cpp
  BlockCopy.cpp
  CompilerAPI.cpp
  Device.cpp
  DeviceOutput.cpp
  DeviceServices.cpp
  HostMemory.cpp
  InteropAPI.cpp
  Kernel.cpp
  Library.cpp
  MapList.cpp
  Mapping.cpp
  MappingTable.cpp
  MemberPointers.cpp
  Observers.cpp
  Ompt.cpp
  OmptDevice.cpp
  Placer.cpp
  Program.cpp
  Region.cpp
  Report.cpp
  Runtime.cpp
  Settings.cpp
  SharedVariables.cpp
  Site.cpp
  Stream.cpp
  Transit.cpp
  UserAPI.cpp)
target_link_libraries(omptarget PRIVATE
  LLVMOffload OffloadDeviceABI OffloadSupport ${OFFLOAD_LIBOMP})
set_target_properties(omptarget PROPERTIES SOVERSION 22.1)
offload_export_only(omptarget exports.map)
# libomp keeps pointers to our functions.
target_link_options(omptarget PRIVATE LINKER:-z,nodelete)
