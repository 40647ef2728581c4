add_subdirectory(compiler)

# Backend.h and what it includes. Each back end is a static library that links
# this: ZePortableCPU and ZePortableCUDA.
add_library(ZePortableBackend INTERFACE)
target_include_directories(ZePortableBackend INTERFACE .)
target_link_libraries(ZePortableBackend INTERFACE ZePortableCompilerClient
  OffloadSupport deps::LevelZero Threads::Threads)

add_subdirectory(cpu)
add_subdirectory(cuda)

add_library(ze_portable SHARED
  api/Command.cpp
  api/CommandList.cpp
  api/CommandQueue.cpp
  api/CompilerUse.cpp
  api/Context.cpp
  api/CounterEvent.cpp
  api/Device.cpp
  api/DeviceQueries.cpp
  api/Driver.cpp
  api/Engine.cpp
  api/Entry.cpp
  api/Event.cpp
  api/HostFunction.cpp
  api/Image.cpp
  api/ImageCopy.cpp
  api/Injection.cpp
  api/Ipc.cpp
  api/Kernel.cpp
  api/Memory.cpp
  api/Module.cpp
  api/NativeBinary.cpp
  api/Object.cpp
  api/Profiles.cpp
  api/Replay.cpp
  api/Settings.cpp
  api/Supervision.cpp
  api/Tables.cpp
  api/Topology.cpp
  api/Unsupported.cpp
  api/strict/Calls.cpp
  api/strict/Checks.cpp
  api/strict/Guard.cpp
  api/strict/Habits.cpp
  api/strict/Hazards.cpp
  api/strict/Scheduler.cpp)
set_target_properties(ze_portable PROPERTIES SOVERSION 1)
set_property(SOURCE api/Driver.cpp PROPERTY COMPILE_DEFINITIONS
  ZEP_VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
  ZEP_VERSION_MINOR=${PROJECT_VERSION_MINOR}
  ZEP_VERSION_PATCH=${PROJECT_VERSION_PATCH})
target_compile_options(ze_portable PRIVATE -fno-semantic-interposition)
target_link_libraries(ze_portable PRIVATE ZePortableBackend ZePortableCPU
  ZePortableCUDA deps::LLVMObject deps::SPIRVTools)
offload_export_only(ze_portable exports.map)
# Native binaries name the two libraries that made their code.
foreach(library ze_portable ze_portable_compiler)
  target_link_options(${library} PRIVATE LINKER:--build-id)
endforeach()
# A loader closes its drivers at exit, while their threads may still run.
target_link_options(ze_portable PRIVATE LINKER:-z,nodelete)
