add_subdirectory(compiler)
add_subdirectory(backend)
add_subdirectory(config)
add_subdirectory(cpu)
add_subdirectory(cuda)

add_library(ze_portable SHARED
  api/DeviceQueries.cpp
  api/Entry.cpp
  api/ImageCopy.cpp
  api/Supervision.cpp
  api/Tables.cpp
  api/Unsupported.cpp
  core/Command.cpp
  core/CommandList.cpp
  core/CommandQueue.cpp
  core/CompilerUse.cpp
  core/Context.cpp
  core/CounterEvent.cpp
  core/Device.cpp
  core/Driver.cpp
  core/Engine.cpp
  core/Event.cpp
  core/HostFunction.cpp
  core/Image.cpp
  core/Ipc.cpp
  core/Kernel.cpp
  core/Memory.cpp
  core/Module.cpp
  core/NativeBinary.cpp
  core/Object.cpp
  core/Replay.cpp
  core/Topology.cpp
  validation/Callers.cpp
  validation/Checks.cpp
  validation/GuardedMemory.cpp
  validation/Hazards.cpp
  validation/Injection.cpp
  validation/IntelQuirks.cpp
  validation/Scheduler.cpp)
target_include_directories(ze_portable PRIVATE api core validation)
set_target_properties(ze_portable PROPERTIES SOVERSION 1)
set_property(SOURCE core/Driver.cpp PROPERTY COMPILE_DEFINITIONS
  ZEP_VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
  ZEP_VERSION_MINOR=${PROJECT_VERSION_MINOR}
  ZEP_VERSION_PATCH=${PROJECT_VERSION_PATCH})
target_compile_options(ze_portable PRIVATE -fno-semantic-interposition)
target_link_libraries(ze_portable PRIVATE ZePortableConfig ZePortableCPU
  ZePortableCUDA deps::LLVMObject deps::SPIRVTools)
offload_export_only(ze_portable exports.map)
# Native binaries name the two libraries that made their code.
foreach(library ze_portable ze_portable_compiler)
  target_link_options(${library} PRIVATE LINKER:--build-id)
endforeach()
# A loader closes its drivers at exit, while their threads may still run.
target_link_options(ze_portable PRIVATE LINKER:-z,nodelete)
