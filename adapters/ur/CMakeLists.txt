if(NOT TARGET deps::UnifiedRuntime)
  return()
endif()

add_library(ur_adapter_offload SHARED
  Adapter.cpp
  Buffer.cpp
  Context.cpp
  Device.cpp
  DeviceInfo.cpp
  Entry.cpp
  Errors.cpp
  Event.cpp
  ForeignContext.cpp
  Globals.cpp
  Image.cpp
  Kernel.cpp
  Launch.cpp
  Memory.cpp
  Program.cpp
  ProgramAPI.cpp
  Queue.cpp
  Sampler.cpp
  Storage.cpp
  SubQueue.cpp
  USM.cpp)
target_link_libraries(ur_adapter_offload PRIVATE
  LLVMOffload OffloadSupport OffloadSPIRV deps::LLVMObject deps::LevelZero
  deps::UnifiedRuntime)
set_target_properties(ur_adapter_offload PROPERTIES SOVERSION 0)
offload_export_only(ur_adapter_offload exports.map)
offload_optimize_across_layers(ur_adapter_offload)
# liboffload's threads keep pointers to our callbacks.
target_link_options(ur_adapter_offload PRIVATE LINKER:-z,nodelete)

# Where offload-run finds libsycl for a program that names no folder for it.
file(CREATE_LINK ${OFFLOAD_SYCL_LIBRARIES}
  ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sycl-runtime SYMBOLIC)
