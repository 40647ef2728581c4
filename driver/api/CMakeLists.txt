# The entry points. This layer puts the others together.
add_library(ze_portable SHARED
  CommandListAPI.cpp
  CommandQueueAPI.cpp
  ContextAPI.cpp
  CopyAPI.cpp
  DeviceAPI.cpp
  DriverAPI.cpp
  Entry.cpp
  EventAPI.cpp
  ImageAPI.cpp
  ImageCopyAPI.cpp
  KernelAPI.cpp
  LaunchAPI.cpp
  MemoryAPI.cpp
  ModuleAPI.cpp
  Tables.cpp
  Unsupported.cpp)
set_target_properties(ze_portable PROPERTIES SOVERSION 1 UNITY_BUILD_BATCH_SIZE 16)
set_property(SOURCE DriverAPI.cpp PROPERTY COMPILE_DEFINITIONS
  ZEP_VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
  ZEP_VERSION_MINOR=${PROJECT_VERSION_MINOR}
  ZEP_VERSION_PATCH=${PROJECT_VERSION_PATCH})
target_compile_options(ze_portable PRIVATE -fno-semantic-interposition)
target_link_libraries(ze_portable PRIVATE ZePortableValidation ZePortableCore
  ZePortableCPU ZePortableCUDA)
offload_export_only(ze_portable exports.map)
# A loader closes its drivers at exit, while their threads may still run.
target_link_options(ze_portable PRIVATE LINKER:-z,nodelete)
