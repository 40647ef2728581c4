//===- L0Device.cpp - A Level Zero device ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Device.h"

#include "L0Batch.h"
#include "L0Queue.h"

using namespace llvm;

namespace offload {

L0Device::L0Device(RuntimeServices &Services, MemoryManager &Manager,
                   std::shared_ptr<L0Context> Shared, L0DeviceInfo Queried,
                   unsigned Number)
    : L0DeviceCore(Manager.getMap(), std::move(Shared), std::move(Queried)),
      Number(Number), Memory(*this, Manager), Queues(*this, Services) {
  Parts = {.Queues = &Queues,
           .Memory = &Memory,
           .Clock = &QueueContext.Clock,
           .Native = &Native,
           .Linker = &Linker,
           .Textures = Properties.Images.maxImageDims1D ? &Textures : nullptr,
           .Sharer = Context->hasIpc() ? &Memory : nullptr};
  const ze_device_compute_properties_t &C = Properties.Compute;
  Limits = {C.maxTotalGroupSize,
            {C.maxGroupSizeX, C.maxGroupSizeY, C.maxGroupSizeZ},
            {C.maxGroupCountX, C.maxGroupCountY, C.maxGroupCountZ},
            C.maxSharedLocalMemory};
  Loss = &Context->Loss;
  Facts = Properties.getFacts();
  describe();
}

Expected<std::unique_ptr<L0Device>>
L0Device::createRelative(std::shared_ptr<L0Context> ItsContext,
                         ze_device_handle_t Handle) {
  Expected<L0DeviceInfo> Queried = L0DeviceInfo::query(*ItsContext, Handle);
  if (!Queried)
    return Queried.takeError();
  return std::make_unique<L0Device>(Queues.getServices(), Memory.getManager(),
                                    std::move(ItsContext), std::move(*Queried),
                                    Number);
}

ol_device_type_t L0Device::getType() const {
  return Properties.Core.type == ZE_DEVICE_TYPE_CPU ? OL_DEVICE_TYPE_CPU
                                                    : OL_DEVICE_TYPE_GPU;
}

bool L0Device::hasFeature(olx_feature_t Feature) const {
  ze_device_module_flags_t Flags = Properties.Module.flags;
  const ze_device_memory_access_properties_t &Access = Properties.Access;
  switch (Feature) {
  case OLX_FEATURE_SPIRV_IMAGES:
  case OLX_FEATURE_BUILD_OPTIONS:
  case OLX_FEATURE_SPECIALIZATION_CONSTANTS:
  case OLX_FEATURE_FUNCTION_POINTERS:
  case OLX_FEATURE_ARGUMENT_ARRAYS:
  case OLX_FEATURE_KERNEL_INFO:
  case OLX_FEATURE_ALIGNED_ALLOCATION:
  case OLX_FEATURE_RECTANGLES:
  case OLX_FEATURE_EVENT_CALLBACKS:
  case OLX_FEATURE_USER_EVENTS:
  case OLX_FEATURE_BARRIERS:
    return true;
  case OLX_FEATURE_SUB_DEVICES:
    return !Properties.SubDevices.empty();
  case OLX_FEATURE_UUID:
    return any_of(Facts.UUID, [](uint8_t Byte) { return Byte; });
  case OLX_FEATURE_PCI_ADDRESS:
    return Properties.PCIAddress.has_value();
  case OLX_FEATURE_EU_COUNTS:
    return Facts.NumEUs;
  case OLX_FEATURE_SUB_GROUPS:
    return Facts.NumSubGroupSizes;
  case OLX_FEATURE_FREE_MEMORY:
    return Context->hasExtension(ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME);
  case OLX_FEATURE_PEER_ACCESS:
    return hasPeer();
  case OLX_FEATURE_TIMING:
    return QueueContext.Clock.isAvailable();
  case OLX_FEATURE_GLOBAL_OFFSET:
    return Context->Api.zeKernelSetGlobalOffsetExp &&
           Context->hasExtension(ZE_GLOBAL_OFFSET_EXP_NAME);
  case OLX_FEATURE_COOPERATIVE_LAUNCH:
    return Properties.ComputeGroup.flags &
           ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
  case OLX_FEATURE_FP16:
    return Flags & ZE_DEVICE_MODULE_FLAG_FP16;
  case OLX_FEATURE_FP64:
    return Flags & ZE_DEVICE_MODULE_FLAG_FP64;
  case OLX_FEATURE_INT64_ATOMICS:
    return Flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  case OLX_FEATURE_MANAGED_MEMORY:
  case OLX_FEATURE_MEMORY_HINTS:
    return Access.sharedSingleDeviceAllocCapabilities &
           ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  case OLX_FEATURE_HOST_REGISTRATION:
    return Context->Pins.isSupported();
  case OLX_FEATURE_SYSTEM_MEMORY:
    return Access.sharedSystemAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  case OLX_FEATURE_DYNAMIC_SHARED_MEMORY:
  case OLX_FEATURE_LOCAL_ARGUMENTS:
    return Limits.LocalMemory > 0;
  default:
    return false;
  }
}

Expected<uint64_t> L0Device::getFreeMemory() {
  ze_device_usablemem_size_ext_properties_t Usable{
      ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES};
  ze_device_properties_t Core{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &Usable};
  if (Error Err = L0_CALL(*Context, zeDeviceGetProperties, get(), &Core))
    return Err;
  // The total size excludes the driver's reserve, but the free size may not.
  return std::min(Usable.currUsableMemSize, Properties.MemorySize);
}

Expected<std::unique_ptr<StreamTy>> L0Device::createStream(bool ForCopies) {
  return L0Queue::create(QueueContext, ForCopies);
}

Expected<std::unique_ptr<BatchTy>>
L0Device::createBatch(const BatchTy::Source &Commands) {
  return L0Batch::create(*this, Commands);
}

} // namespace offload
