//===- DriverAPI.cpp - Entry points that start and describe the driver ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"
#include "Driver.h"
#include "Entry.h"
#include "Image.h"

using namespace llvm;
using namespace zep;

namespace {

constexpr uint32_t DriverVersion =
    ZEP_VERSION_MAJOR << 24 | ZEP_VERSION_MINOR << 16 | ZEP_VERSION_PATCH;

/// An extension, and the API version 1.APIMinor from which a profile offers it.
struct Extension {
  const char *Name;
  uint32_t APIMinor;
};

constexpr Extension Extensions[] = {
    {ZE_MODULE_PROGRAM_EXP_NAME, 0},
    {ZE_FLOAT_ATOMICS_EXT_NAME, 1},
    {ZE_GLOBAL_OFFSET_EXP_NAME, 1},
    {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, 1},
    {ZE_EU_COUNT_EXT_NAME, 3},
    {ZE_MEMORY_FREE_POLICIES_EXT_NAME, 3},
    {ZE_PCI_PROPERTIES_EXT_NAME, 3},
    {ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME, 5},
    {ZE_IMAGE_COPY_EXT_NAME, PitchedImageCopyAPI},
    {ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME, 8},
    {ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME, 9},
    {ZE_DEVICE_VECTOR_SIZES_EXT_NAME, 13},
    {ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME, 13},
    {ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME, 14},
};

/// Set once zeInit or zeInitDrivers has succeeded.
std::atomic<Driver *> Started;

/// Opens the back end that the settings choose.
Expected<backend::DeviceList> openHardware() {
  if (!settings().Problem.empty())
    return createStringError(settings().Problem);
  backend::KernelChecks Checks;
  if (Hooks *Active = hooks())
    Checks = Active->getKernelChecks();
  if (settings().Backend == BackendChoice::CPU)
    return backend::openCPUDevices(Checks);
  Expected<backend::DeviceList> GPUs = backend::openCUDADevices();
  if (GPUs)
    return GPUs;
  std::string Why = toString(GPUs.takeError());
  if (settings().Backend == BackendChoice::CUDA)
    return createStringError("ZE_PORTABLE_BACKEND=cuda, but " + Why);
  return backend::openCPUDevices(Checks);
}

Error listDrivers(uint32_t *Count, ze_driver_handle_t *Drivers, size_t Total) {
  return listItems(Count, Drivers, Total, [](ze_driver_handle_t &Out, size_t) {
    Out = reinterpret_cast<ze_driver_handle_t>(Started.load());
  });
}

/// Makes the driver at the first call, and fails if it has no device.
Error startDriver() {
  static Driver *const Instance = new Driver(openHardware());
  if (Error Err = Instance->checkHasDevices())
    return Err;
  Started = Instance;
  return Error::success();
}

} // namespace

ze_result_t zeInit(ze_init_flags_t Flags) {
  return enter(__func__, {}, [&]() -> Error {
    if (Error Err =
            checkFlags(Flags, ZE_INIT_FLAG_GPU_ONLY | ZE_INIT_FLAG_VPU_ONLY))
      return Err;
    // The CPU stands in for a GPU, so clients that want only GPUs get it too.
    if (Flags == ZE_INIT_FLAG_VPU_ONLY)
      return makeError(ZE_RESULT_ERROR_UNINITIALIZED, "this driver has no VPU");
    return startDriver();
  });
}

ze_result_t zeInitDrivers(uint32_t *Count, ze_driver_handle_t *Drivers,
                          ze_init_driver_type_desc_t *Desc) {
  return enter(__func__, {Count, Desc}, [&]() -> Error {
    if (Error Err = requireAPI(10))
      return Err;
    if (!Desc->flags)
      return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION,
                       "no type of driver is asked for");
    if (!(Desc->flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU))
      return listDrivers(Count, Drivers, 0);
    if (Error Err = startDriver())
      return Err;
    return listDrivers(Count, Drivers, 1);
  });
}

ze_result_t zeDriverGet(uint32_t *Count, ze_driver_handle_t *Drivers) {
  return enter(__func__, {Count}, [&] {
    if (!Started)
      return makeError(ZE_RESULT_ERROR_UNINITIALIZED,
                       "zeInit has not succeeded");
    return listDrivers(Count, Drivers, 1);
  });
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t Handle,
                                  ze_api_version_t *Version) {
  return enter(__func__, {Handle, Version}, [&] {
    *Version = ze_api_version_t(
        ZE_MAKE_VERSION(1, settings().ActiveProfile->APIMinor));
    return Error::success();
  });
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t Handle,
                                  ze_driver_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    if (auto *Free = findExtension<ze_driver_memory_free_ext_properties_t>(
            Out->pNext, ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES))
      Free->freePolicies = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE;
    return answer(*Out,
                  {.uuid = {"ze_portable"}, .driverVersion = DriverVersion});
  });
}

ze_result_t zeDriverGetIpcProperties(ze_driver_handle_t Handle,
                                     ze_driver_ipc_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    return answer(*Out, {.flags = ZE_IPC_PROPERTY_FLAG_MEMORY});
  });
}

ze_result_t
zeDriverGetExtensionProperties(ze_driver_handle_t Handle, uint32_t *Count,
                               ze_driver_extension_properties_t *Items) {
  return enter(__func__, {Handle, Count}, [&] {
    SmallVector<const char *, std::size(Extensions)> Names;
    for (const Extension &Row : Extensions)
      if (offersAPI(Row.APIMinor))
        Names.push_back(Row.Name);
    if (unwrap(Handle).devices().front()->Part)
      Names.push_back(ZE_DEVICE_IP_VERSION_EXT_NAME);
    return listItems(Count, Items, Names.size(), [&](auto &Out, size_t I) {
      copyText(Names[I], Out.name, sizeof(Out.name));
      Out.version = ZE_MAKE_VERSION(1, 0);
    });
  });
}

/// Intel's extension for drivers before API 1.17. It takes only immediate
/// lists.
static ze_result_t
zexCommandListAppendHostFunction(ze_command_list_handle_t Handle,
                                 void (*Function)(void *), void *Data,
                                 const void *Next, ze_event_handle_t Signal,
                                 uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, reinterpret_cast<void *>(Function)}, [&] {
    CommandList &List = unwrap(Handle);
    if (Next || !List.isImmediate())
      return makeError(
          ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
          "a host function needs an immediate list, and takes no extensions");
    return List.appendHostFunction(Function, Data, {Signal, Count, Waits});
  });
}

ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t Handle,
                                                const char *Name, void **Out) {
  return enter(__func__, {Handle, Name, Out}, [&]() -> Error {
    *Out = reinterpret_cast<void *>(zexCommandListAppendHostFunction);
    if (offersAPI(13) && StringRef(Name) == "zexCommandListAppendHostFunction")
      return Error::success();
    *Out = nullptr;
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     Twine("there is no vendor function '") + Name + "'");
  });
}

// The handle may be null, because a client has none after zeInit has failed.
ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t Handle,
                                            const char **Text) {
  return enter(__func__, {Text}, [&]() -> Error {
    if (Error Err = checkOptional(Handle))
      return Err;
    if (Started)
      if (Error Err = requireAPI(6))
        return Err;
    *Text = lastError();
    return Error::success();
  });
}

ze_result_t zeDeviceGet(ze_driver_handle_t Handle, uint32_t *Count,
                        ze_device_handle_t *Items) {
  return enter(__func__, {Handle, Count}, [&] {
    ArrayRef<Ref<Device>> Devices = unwrap(Handle).listedDevices();
    return listItems(Count, Items, Devices.size(),
                     [&](auto &Out, size_t I) { Out = Devices[I]->handle(); });
  });
}
