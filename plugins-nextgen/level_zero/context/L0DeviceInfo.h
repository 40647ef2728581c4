//===- L0DeviceInfo.h - A device's properties -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0DEVICEINFO_H
#define OFFLOAD_L0DEVICEINFO_H

#include "L0Architecture.h"
#include "L0Context.h"
#include "offload/OffloadExtensions.h"

namespace offload {

/// The properties of a device, which are queried from the driver once.
struct L0DeviceInfo {
  static Expected<L0DeviceInfo> query(L0Context &Context,
                                      ze_device_handle_t Device);

  bool isDiscrete() const {
    return Core.type == ZE_DEVICE_TYPE_GPU &&
           !(Core.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED);
  }
  /// Whether the device copies pageable memory as well as it does pinned
  /// memory.
  bool copiesPageableMemory() const {
    return !isDiscrete() &&
           Access.sharedSystemAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  }
  /// Whether the driver moves each allocation of managed memory to the device
  /// before a kernel that may use it, rather than each page when it is used.
  bool migratesWholeAllocations() const {
    return isDiscrete() && !(Access.sharedSingleDeviceAllocCapabilities &
                             ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT);
  }

  olx_device_properties_t getFacts() const;

  ze_device_handle_t Handle;
  std::vector<ze_device_handle_t> SubDevices;
  ze_device_properties_t Core{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ze_device_compute_properties_t Compute{
      ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ze_device_module_properties_t Module{
      ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  /// All zero where the driver does not report them.
  ze_float_atomic_ext_properties_t FloatAtomics{
      ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES};
  ze_device_memory_access_properties_t Access{
      ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  /// All zero for a device without images.
  ze_device_image_properties_t Images{
      ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES};
  /// The first queue group that runs kernels.
  ze_command_queue_group_properties_t ComputeGroup;
  uint32_t ComputeOrdinal;
  /// The main copy engine's group, or ComputeOrdinal if there is no such
  /// engine.
  uint32_t CopyOrdinal;
  /// These two are zero where the driver does not report them.
  ze_device_vector_width_properties_ext_t Vectors;
  uint32_t IPVersion;
  /// The enabled execution units. Some may be fused off, so there can be fewer
  /// than the counts of slices and subslices in Core imply.
  uint32_t NumEUs;
  std::optional<ze_pci_address_ext_t> PCIAddress;
  /// The timer's resolution. The unit of Core.timerResolution varies by driver.
  double NanosecondsPerTick;
  /// These three describe the memory with ordinal 0, which the plugin
  /// allocates.
  uint64_t MemorySize;
  uint32_t MemoryClockRate;
  uint32_t MemoryBusWidth;
  uint64_t CacheSize;
  L0Architecture Architecture;
};

} // namespace offload

#endif
