//===- L0DeviceInfo.cpp - A device's properties ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0DeviceInfo.h"

namespace offload {

static Error queryLists(L0Context &Context, L0DeviceInfo &Info) {
  std::vector<ze_device_memory_properties_t> Memories;
  if (Error Err =
          queryList(Memories, {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
                    [&](uint32_t *Count, auto List) {
                      return L0_CALL(Context, zeDeviceGetMemoryProperties,
                                     Info.Handle, Count, List);
                    }))
    return Err;
  if (!Memories.empty()) {
    Info.MemorySize = Memories[0].totalSize;
    Info.MemoryClockRate = Memories[0].maxClockRate;
    Info.MemoryBusWidth = Memories[0].maxBusWidth;
  }

  std::vector<ze_device_cache_properties_t> Caches;
  if (Error Err = queryList(Caches, {ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES},
                            [&](uint32_t *Count, auto List) {
                              return L0_CALL(Context,
                                             zeDeviceGetCacheProperties,
                                             Info.Handle, Count, List);
                            }))
    return Err;
  for (const ze_device_cache_properties_t &Cache : Caches)
    Info.CacheSize = std::max<uint64_t>(Info.CacheSize, Cache.cacheSize);

  std::vector<ze_command_queue_group_properties_t> Groups;
  if (Error Err = queryList(
          Groups, {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
          [&](uint32_t *Count, auto List) {
            return L0_CALL(Context, zeDeviceGetCommandQueueGroupProperties,
                           Info.Handle, Count, List);
          }))
    return Err;
  auto Group = llvm::find_if(Groups, [](const auto &Candidate) {
    return Candidate.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
  });
  if (Group == Groups.end())
    return makeError(OL_ERRC_UNSUPPORTED, "it has no engine that runs kernels");
  Info.ComputeGroup = *Group;
  Info.CopyOrdinal = Info.ComputeOrdinal = Group - Groups.begin();
  // The main copy engine is in the smallest group. A group of several engines
  // serves the links between tiles and cards.
  uint32_t Fewest = UINT32_MAX;
  for (auto [Ordinal, Other] : llvm::enumerate(Groups))
    if (Other.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY &&
        !(Other.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) &&
        Other.numQueues && Other.numQueues < Fewest) {
      Fewest = Other.numQueues;
      Info.CopyOrdinal = Ordinal;
    }
  return Error::success();
}

static void queryVectorWidths(L0Context &Context, L0DeviceInfo &Info) {
  if (!Context.Api.zeDeviceGetVectorWidthPropertiesExt ||
      !Context.hasExtension(ZE_DEVICE_VECTOR_SIZES_EXT_NAME))
    return;
  std::vector<ze_device_vector_width_properties_ext_t> Widths;
  bool Failed = llvm::errorToBool(
      queryList(Widths, {ZE_STRUCTURE_TYPE_DEVICE_VECTOR_WIDTH_PROPERTIES_EXT},
                [&](uint32_t *Count, auto List) {
                  return L0_CALL(Context, zeDeviceGetVectorWidthPropertiesExt,
                                 Info.Handle, Count, List);
                }));
  if (!Failed && !Widths.empty())
    Info.Vectors = Widths.front();
}

static Error queryCore(L0Context &Context, L0DeviceInfo &Info) {
  ze_device_properties_t &Core = Info.Core;
  ze_eu_count_ext_t EUs{ZE_STRUCTURE_TYPE_EU_COUNT_EXT};
  if (Context.hasExtension(ZE_EU_COUNT_EXT_NAME))
    Core.pNext = &EUs;
  ze_device_ip_version_ext_t IP{ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT,
                                Core.pNext};
  if (Context.hasExtension(ZE_DEVICE_IP_VERSION_EXT_NAME))
    Core.pNext = &IP;
  // With the structure type of API 1.2, the timer's resolution is in ticks per
  // second. With the earlier type it is rounded to whole nanoseconds.
  if (Context.hasApi(2))
    Core.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  Error Err = L0_CALL(Context, zeDeviceGetProperties, Info.Handle, &Core);
  Core.pNext = nullptr;
  if (Err)
    return Err;

  Info.IPVersion = IP.ipVersion;
  Info.Architecture = L0Architecture::identify(Core, Info.IPVersion);
  Info.NumEUs = EUs.numTotalEUs ? EUs.numTotalEUs
                                : Core.numSlices * Core.numSubslicesPerSlice *
                                      Core.numEUsPerSubslice;
  auto Resolution = double(Core.timerResolution);
  Info.NanosecondsPerTick =
      Context.hasApi(2) && Core.timerResolution ? 1e9 / Resolution : Resolution;
  return Error::success();
}

/// Ignores all failures, because each driver has its own error for a device
/// that is on no PCI bus.
static void queryPCIAddress(L0Context &Context, L0DeviceInfo &Info) {
  ze_pci_ext_properties_t PCI{ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
  if (Context.Api.zeDevicePciGetPropertiesExt &&
      Context.hasExtension(ZE_PCI_PROPERTIES_EXT_NAME) &&
      !L0_PROBE(Context, zeDevicePciGetPropertiesExt, Info.Handle, &PCI))
    Info.PCIAddress = PCI.address;
}

Expected<L0DeviceInfo> L0DeviceInfo::query(L0Context &Context,
                                           ze_device_handle_t Device) {
  L0DeviceInfo Info{Device};
  if (Error Err = queryCore(Context, Info))
    return Err;
  queryPCIAddress(Context, Info);
  if (Error Err = Context.findSubDevices(Device).moveInto(Info.SubDevices))
    return Err;
  if (Error Err =
          L0_CALL(Context, zeDeviceGetComputeProperties, Device, &Info.Compute))
    return Err;
  if (Context.hasExtension(ZE_FLOAT_ATOMICS_EXT_NAME))
    Info.Module.pNext = &Info.FloatAtomics;
  if (Error Err =
          L0_CALL(Context, zeDeviceGetModuleProperties, Device, &Info.Module))
    return Err;
  Info.Module.pNext = nullptr;
  if (Error Err = L0_CALL(Context, zeDeviceGetMemoryAccessProperties, Device,
                          &Info.Access))
    return Err;
  if (Error Err =
          L0_CALL(Context, zeDeviceGetImageProperties, Device, &Info.Images))
    return Err;
  if (Error Err = queryLists(Context, Info))
    return Err;
  queryVectorWidths(Context, Info);
  return Info;
}

olx_device_properties_t L0DeviceInfo::getFacts() const {
  ze_pci_address_ext_t PCI = PCIAddress.value_or(ze_pci_address_ext_t());
  ArrayRef Sizes =
      ArrayRef(Compute.subGroupSizes).take_front(Compute.numSubGroupSizes);
  static_assert(ZE_SUBGROUPSIZE_COUNT <= OLX_MAX_SUB_GROUP_SIZES);
  ze_memory_access_cap_flags_t Managed =
      Access.sharedSingleDeviceAllocCapabilities;
  olx_device_properties_t Facts{
      .StructSize = sizeof(Facts),
      .PCIDomain = PCI.domain,
      .PCIBus = PCI.bus,
      .PCIDevice = PCI.device,
      .PCIFunction = PCI.function,
      .ModelID = Core.deviceId,
      .IPVersion = IPVersion,
      .NumSlices = Core.numSlices,
      .SubslicesPerSlice = Core.numSubslicesPerSlice,
      .EUsPerSubslice = Core.numEUsPerSubslice,
      .NumEUs = NumEUs,
      .ThreadsPerEU = Core.numThreadsPerEU,
      .SIMDWidth = Core.physicalEUSimdWidth,
      .NumSubGroupSizes = uint32_t(Sizes.size()),
      .MaxGroups = {Compute.maxGroupCountX, Compute.maxGroupCountY,
                    Compute.maxGroupCountZ},
      .SPIRVVersion = Module.spirvVersionSupported,
      .MemoryBusWidth = MemoryBusWidth,
      .LocalMemory = Compute.maxSharedLocalMemory,
      .CacheSize = CacheSize,
      .MaxArgumentBytes = Module.maxArgumentsSize,
      .PrintfBufferSize = Module.printfBufferSize,
      .TimerResolution = NanosecondsPerTick,
      .IsIntegrated = !isDiscrete(),
      .HasECC = bool(Core.flags & ZE_DEVICE_PROPERTY_FLAG_ECC),
      .HasConcurrentManagedAccess =
          bool(Managed & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT),
      .HasHostAtomics = bool(Access.hostAllocCapabilities &
                             ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC),
      .HasManagedAtomics =
          bool(Managed & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC)};
  llvm::copy(Core.uuid.id, Facts.UUID);
  llvm::copy(Sizes, Facts.SubGroupSizes);
  return Facts;
}

} // namespace offload
