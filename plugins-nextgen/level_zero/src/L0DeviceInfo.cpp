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
  // A group of several copy engines serves the links between tiles and cards.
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

Expected<L0DeviceInfo> L0DeviceInfo::query(L0Context &Context,
                                           ze_device_handle_t Device) {
  L0DeviceInfo Info{Device};
  ze_device_ip_version_ext_t IP{ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT};
  if (Context.hasExtension(ZE_DEVICE_IP_VERSION_EXT_NAME))
    Info.Core.pNext = &IP;
  Error Core = L0_CALL(Context, zeDeviceGetProperties, Device, &Info.Core);
  Info.Core.pNext = nullptr;
  if (Core)
    return Core;
  Info.IPVersion = IP.ipVersion;
  Info.Architecture = L0Architecture::identify(Info.Core, Info.IPVersion);

  if (Error Err =
          L0_CALL(Context, zeDeviceGetComputeProperties, Device, &Info.Compute))
    return Err;
  if (Error Err =
          L0_CALL(Context, zeDeviceGetModuleProperties, Device, &Info.Module))
    return Err;
  if (Error Err = L0_CALL(Context, zeDeviceGetMemoryAccessProperties, Device,
                          &Info.Access))
    return Err;
  if (Error Err = queryLists(Context, Info))
    return Err;
  queryVectorWidths(Context, Info);
  return Info;
}

} // namespace offload
