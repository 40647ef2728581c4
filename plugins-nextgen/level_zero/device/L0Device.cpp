//===- L0Device.cpp - A Level Zero device ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Device.h"
#include "CopyPipeline.h"
#include "L0Batch.h"

#include "L0Queue.h"

using namespace llvm;

namespace offload {

L0Device::L0Device(MemoryManager &Manager, std::shared_ptr<L0Context> Shared,
                   L0DeviceInfo Queried, unsigned Number)
    : GenericDeviceTy(Manager), Context(std::move(Shared)),
      Properties(std::move(Queried)), Number(Number),
      InOrderEvents(*Context, Properties.Handle),
      OtherEvents(*Context, Properties.Handle), Memory(*this) {
  const ze_device_compute_properties_t &C = Properties.Compute;
  Limits = {C.maxTotalGroupSize,
            {C.maxGroupSizeX, C.maxGroupSizeY, C.maxGroupSizeZ},
            {C.maxGroupCountX, C.maxGroupCountY, C.maxGroupCountZ},
            C.maxSharedLocalMemory};
  Loss = &Context->Loss;
  Facts = Properties.getFacts();
  describe();
  // An integrated GPU reads the host's memory where it is.
  if (const L0Options &Options = Context->Options;
      Properties.isDiscrete() && Options.CopyThreads)
    Pipeline = std::make_unique<CopyPipeline>(*this, Options.CopyThreads,
                                              Options.CopyThreshold);
}

ol_device_type_t L0Device::getType() const {
  return Properties.Core.type == ZE_DEVICE_TYPE_CPU ? OL_DEVICE_TYPE_CPU
                                                    : OL_DEVICE_TYPE_GPU;
}

bool L0Device::supports(olx_feature_t Feature) const {
  ze_device_module_flags_t Flags = Properties.Module.flags;
  const ze_device_memory_access_properties_t &Access = Properties.Access;
  switch (Feature) {
  case OLX_FEATURE_SPIRV_IMAGES:
  case OLX_FEATURE_LINKING:
  case OLX_FEATURE_BUILD_OPTIONS:
  case OLX_FEATURE_PROGRAM_BINARIES:
  case OLX_FEATURE_SPECIALIZATION_CONSTANTS:
  case OLX_FEATURE_FUNCTION_POINTERS:
  case OLX_FEATURE_NATIVE_HANDLES:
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
  case OLX_FEATURE_IPC:
    return Context->hasIpc();
  case OLX_FEATURE_PEER_ACCESS:
    return hasPeer();
  case OLX_FEATURE_TIMING:
    return Clock.isAvailable();
  case OLX_FEATURE_GLOBAL_OFFSET:
    return Context->Api.zeKernelSetGlobalOffsetExp &&
           Context->hasExtension(ZE_GLOBAL_OFFSET_EXP_NAME);
  case OLX_FEATURE_COOPERATIVE_LAUNCH:
    return Properties.ComputeGroup.flags &
           ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
  case OLX_FEATURE_IMAGES:
    return Properties.Images.maxImageDims1D;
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

Expected<MemoryPool &> L0Device::getPool(ol_alloc_type_t Kind) {
  if (Kind == OL_ALLOC_TYPE_MANAGED && !supports(OLX_FEATURE_MANAGED_MEMORY))
    return makeError(OL_ERRC_UNSUPPORTED,
                     "'" + getName() + "' has no managed memory");
  return Memory.getPool(Kind);
}

size_t L0Device::getStagingLimit() const {
  return Properties.copiesPageableMemory() ? 0 : Context->Options.StagingLimit;
}

size_t L0Device::getFillPatternLimit() const {
  // Compute engines claim any size; OpenCL's largest is the one well trodden.
  return std::min<size_t>(Properties.ComputeGroup.maxMemoryFillPatternSize,
                          128);
}

Expected<uint64_t> L0Device::getFreeMemory() {
  ze_device_usablemem_size_ext_properties_t Usable{
      ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES};
  ze_device_properties_t Core{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &Usable};
  if (Error Err = L0_CALL(*Context, zeDeviceGetProperties, get(), &Core))
    return Err;
  // The total leaves some room to the driver, and this figure may not.
  return std::min(Usable.currUsableMemSize, Properties.MemorySize);
}

Expected<std::unique_ptr<StreamTy>> L0Device::createStream(bool ForCopies) {
  return L0Queue::create(*this, ForCopies);
}

Expected<std::unique_ptr<BatchTy>>
L0Device::createBatch(const BatchTy::Source &Commands) {
  return L0Batch::create(*this, Commands);
}

Expected<olx_native_device_t> L0Device::getNativeHandles() {
  if (Error Err = Context->activate())
    return Err;
  Context->expose();
  return olx_native_device_t{sizeof(olx_native_device_t), Context->Driver,
                             get(), Context->get()};
}

} // namespace offload
