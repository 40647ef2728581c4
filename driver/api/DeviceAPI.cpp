//===- DeviceAPI.cpp - Entry points that describe a device ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Device.h"
#include "Entry.h"
#include "NativeBinary.h"

#include <chrono>

using namespace llvm;
using namespace zep;

ze_result_t zeDeviceGetStatus(ze_device_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).status(); });
}

ze_result_t zeDeviceGetSubDevices(ze_device_handle_t Handle, uint32_t *Count,
                                  ze_device_handle_t *Items) {
  return enter(__func__, {Handle, Count}, [&] {
    ArrayRef<Device *> Tiles = unwrap(Handle).SubDevices;
    return listItems(Count, Items, Tiles.size(),
                     [&](auto &Out, size_t I) { Out = Tiles[I]->handle(); });
  });
}

ze_result_t zeDeviceGetRootDevice(ze_device_handle_t Handle,
                                  ze_device_handle_t *Root) {
  return enter(__func__, {Handle, Root}, [&] {
    Device *Card = unwrap(Handle).Root;
    *Root = Card ? Card->handle() : nullptr;
    return requireAPI(7);
  });
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t Handle,
                                  ze_device_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    Device &Dev = unwrap(Handle);
    const backend::DeviceFacts &Facts = Dev.Facts;
    if (auto *Usable = findExtension<ze_device_usablemem_size_ext_properties_t>(
            Out->pNext, ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES);
        Usable && offersAPI(13))
      if (Error Err = Dev.freeMemory().moveInto(Usable->currUsableMemSize))
        return Err;
    if (auto *EUs = findExtension<ze_eu_count_ext_t>(
            Out->pNext, ZE_STRUCTURE_TYPE_EU_COUNT_EXT))
      EUs->numTotalEUs = Facts.Cores * Facts.UnitsPerCore;
    if (auto *IP = findExtension<ze_device_ip_version_ext_t>(
            Out->pNext, ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
        IP && Dev.Part)
      IP->ipVersion = Dev.Part->IPVersion;
    // With the stype of API 1.0, the resolution is in nanoseconds per tick.
    uint64_t Resolution = Dev.Timer.TicksPerSecond;
    if (Out->stype != ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2)
      Resolution = std::nano::den / Resolution;
    uint32_t Slices = Dev.Part ? Dev.Part->Slices * Dev.Place.Tiles : 1;
    ze_device_properties_t Value{.type = Facts.Type,
                                 .vendorId = Facts.VendorId,
                                 .deviceId = Facts.DeviceId,
                                 .coreClockRate = Facts.ClockMHz,
                                 .maxMemAllocSize = Dev.MaxAllocation,
                                 .maxHardwareContexts = UINT16_MAX,
                                 .numThreadsPerEU = Facts.ThreadsPerUnit,
                                 .physicalEUSimdWidth = Facts.SIMDWidth,
                                 .numEUsPerSubslice = Facts.UnitsPerCore,
                                 .numSubslicesPerSlice = Facts.Cores / Slices,
                                 .numSlices = Slices,
                                 .timerResolution = Resolution,
                                 .timestampValidBits = Dev.Timer.GlobalBits,
                                 .kernelTimestampValidBits =
                                     Dev.Timer.KernelBits};
    if (Dev.Part ? Dev.Part->Integrated : Facts.UsesHostMemory && !Dev.Imitated)
      Value.flags |= ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    if (Dev.Part && Dev.Part->PagesOnDemand)
      Value.flags |= ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING;
    if (Dev.Root) {
      Value.flags |= ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE;
      Value.subdeviceId = *Dev.Place.Tile;
    }
    if (Facts.ECC)
      Value.flags |= ZE_DEVICE_PROPERTY_FLAG_ECC;
    llvm::copy(Facts.UUID, Value.uuid.id);
    copyText(Facts.Name, Value.name, sizeof(Value.name));
    return answer(*Out, Value);
  });
}

ze_result_t zeDeviceGetComputeProperties(ze_device_handle_t Handle,
                                         ze_device_compute_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    const backend::DeviceFacts &Facts = unwrap(Handle).Facts;
    ArrayRef Sizes =
        ArrayRef(Facts.SubgroupSizes).take_front(ZE_SUBGROUPSIZE_COUNT);
    ze_device_compute_properties_t Value{
        .maxTotalGroupSize = Facts.MaxGroupSize,
        .maxGroupSizeX = Facts.MaxGroupDims[0],
        .maxGroupSizeY = Facts.MaxGroupDims[1],
        .maxGroupSizeZ = Facts.MaxGroupDims[2],
        .maxGroupCountX = Facts.MaxGroupCount[0],
        .maxGroupCountY = Facts.MaxGroupCount[1],
        .maxGroupCountZ = Facts.MaxGroupCount[2],
        .maxSharedLocalMemory = Facts.LocalMemorySize,
        .numSubGroupSizes = uint32_t(Sizes.size())};
    llvm::copy(Sizes, Value.subGroupSizes);
    return answer(*Out, Value);
  });
}

ze_result_t zeDeviceGetModuleProperties(ze_device_handle_t Handle,
                                        ze_device_module_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    const Device &Dev = unwrap(Handle);
    if (auto *Atomics = findExtension<ze_float_atomic_ext_properties_t>(
            Out->pNext, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES)) {
      constexpr ze_device_fp_atomic_ext_flags_t All =
          ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE |
          ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD |
          ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX |
          ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE |
          ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD |
          ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX;
      Atomics->fp16Flags = 0;
      Atomics->fp32Flags = All;
      Atomics->fp64Flags = Dev.FP64 ? All : 0;
    }
    constexpr ze_device_fp_flags_t IEEE =
        ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
        ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO |
        ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA;
    ze_native_kernel_uuid_t Native;
    llvm::copy(getCodeKey(Dev.Hardware), Native.id);
    return answer(*Out,
                  {.spirvVersionSupported = ZE_MAKE_VERSION(1, 4),
                   .flags = ZE_DEVICE_MODULE_FLAG_FP16 |
                            ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS |
                            (Dev.FP64 ? ZE_DEVICE_MODULE_FLAG_FP64 : 0U),
                   .fp16flags = IEEE,
                   .fp32flags = IEEE | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT,
                   .fp64flags = Dev.FP64 ? IEEE : 0,
                   .maxArgumentsSize = Dev.Facts.MaxArgumentsSize,
                   .printfBufferSize = Dev.Facts.PrintfBufferSize,
                   .nativeKernelSupported = Native});
  });
}

ze_result_t zeDeviceGetCommandQueueGroupProperties(
    ze_device_handle_t Handle, uint32_t *Count,
    ze_command_queue_group_properties_t *Items) {
  return enter(__func__, {Handle, Count}, [&] {
    ArrayRef<QueueGroup> Groups = settings().ActiveProfile->Groups;
    return listItems(Count, Items, Groups.size(), [&](auto &Out, size_t I) {
      Out.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
      if (Groups[I].Compute)
        Out.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
      if (Groups[I].Cooperative)
        Out.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
      Out.maxMemoryFillPatternSize = Groups[I].MaxFillPattern;
      Out.numQueues = Groups[I].Queues;
    });
  });
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t Handle,
                                        uint32_t *Count,
                                        ze_device_memory_properties_t *Items) {
  return enter(__func__, {Handle, Count}, [&] {
    const backend::DeviceFacts &Facts = unwrap(Handle).Facts;
    return listItems(Count, Items, 1, [&](auto &Out, size_t) {
      Out.flags = 0;
      Out.maxClockRate = Facts.MemoryClockMHz;
      Out.maxBusWidth = Facts.MemoryBusWidth;
      Out.totalSize = Facts.MemorySize;
      copyText(Facts.MemoryName, Out.name, sizeof(Out.name));
    });
  });
}

ze_result_t
zeDeviceGetMemoryAccessProperties(ze_device_handle_t Handle,
                                  ze_device_memory_access_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    constexpr ze_memory_access_cap_flags_t Exclusive =
        ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    constexpr ze_memory_access_cap_flags_t All =
        Exclusive | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT |
        ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC;
    const Device &Dev = unwrap(Handle);
    bool Reaches = Dev.ReachesSystemMemory;
    if (Reaches && Dev.Facts.UsesHostMemory)
      return answer(*Out, {{}, {}, All, All, All, All, All});
    return answer(*Out,
                  {.hostAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW,
                   .deviceAllocCapabilities = Exclusive,
                   .sharedSingleDeviceAllocCapabilities = Exclusive,
                   .sharedSystemAllocCapabilities = Reaches ? Exclusive : 0});
  });
}

ze_result_t zeDeviceGetCacheProperties(ze_device_handle_t Handle,
                                       uint32_t *Count,
                                       ze_device_cache_properties_t *Items) {
  return enter(__func__, {Handle, Count}, [&] {
    return listItems(Count, Items, 1, [&](auto &Out, size_t) {
      Out.flags = 0;
      Out.cacheSize = unwrap(Handle).Facts.CacheSize;
    });
  });
}

ze_result_t zeDeviceGetExternalMemoryProperties(
    ze_device_handle_t Handle, ze_device_external_memory_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] { return answer(*Out, {}); });
}

ze_result_t zeDeviceGetP2PProperties(ze_device_handle_t Handle,
                                     ze_device_handle_t Peer,
                                     ze_device_p2p_properties_t *Out) {
  return enter(__func__, {Handle, Peer, Out}, [&] {
    Device &Dev = unwrap(Handle), &Other = unwrap(Peer);
    if (!Dev.canAccess(Other))
      return answer(*Out, {});
    bool Same = &Dev.Hardware == &Other.Hardware;
    return answer(*Out,
                  {.flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS |
                            (Same ? ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS : 0U)});
  });
}

ze_result_t zeDeviceCanAccessPeer(ze_device_handle_t Handle,
                                  ze_device_handle_t Peer, ze_bool_t *Out) {
  return enter(__func__, {Handle, Peer, Out}, [&] {
    *Out = unwrap(Handle).canAccess(unwrap(Peer));
    return Error::success();
  });
}

ze_result_t zeDeviceGetGlobalTimestamps(ze_device_handle_t Handle,
                                        uint64_t *Host, uint64_t *OnDevice) {
  return enter(__func__, {Handle, Host, OnDevice}, [&] {
    Error Err = unwrap(Handle).timestamp().moveInto(*OnDevice);
    *Host = std::chrono::steady_clock::now().time_since_epoch() /
            std::chrono::nanoseconds(1);
    return Err;
  });
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t Handle,
                                        ze_pci_ext_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    const auto &Address = unwrap(Handle).Facts.PCIAddress;
    if (!Address)
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "the device is not on a PCI bus");
    return answer(*Out, {.address = *Address, .maxSpeed = {-1, -1, -1}});
  });
}

ze_result_t zeDeviceGetVectorWidthPropertiesExt(
    ze_device_handle_t Handle, uint32_t *Count,
    ze_device_vector_width_properties_ext_t *Items) {
  return enter(__func__, {Handle, Count}, [&]() -> Error {
    if (Error Err = requireAPI(13))
      return Err;
    const Device &Dev = unwrap(Handle);
    auto Width = [&](uint32_t Bytes) {
      return std::clamp(Dev.Facts.VectorBytes / Bytes, 1U, 16U);
    };
    return listItems(Count, Items, 1, [&](auto &Out, size_t) {
      Out.vector_width_size = Dev.Facts.SIMDWidth;
      Out.preferred_vector_width_char = Out.native_vector_width_char = Width(1);
      Out.preferred_vector_width_short = Out.native_vector_width_short =
          Out.preferred_vector_width_half = Out.native_vector_width_half =
              Width(2);
      Out.preferred_vector_width_int = Out.native_vector_width_int =
          Out.preferred_vector_width_float = Out.native_vector_width_float =
              Width(4);
      Out.preferred_vector_width_long = Out.native_vector_width_long = Width(8);
      Out.preferred_vector_width_double = Out.native_vector_width_double =
          Dev.FP64 ? Width(8) : 0;
    });
  });
}
