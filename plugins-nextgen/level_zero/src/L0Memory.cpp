//===- L0Memory.cpp - A device's USM pools --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Memory.h"

#include "L0Device.h"

namespace offload {

/// By ol_alloc_type_t.
static constexpr ze_kernel_indirect_access_flags_t IndirectAccessFlags[] = {
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED};

/// No machine has as much, and a driver's arithmetic may overflow on more.
static constexpr size_t AbsurdSize = size_t(1) << 48;

L0Memory::L0Memory(L0Device &Device)
    : Device(Device), Context(Device.getContext()),
      Pools{makePool(OL_ALLOC_TYPE_HOST), makePool(OL_ALLOC_TYPE_DEVICE),
            makePool(OL_ALLOC_TYPE_MANAGED)},
      Staging(
          Device, OL_ALLOC_TYPE_HOST,
          {.MaxChunkSize = size_t(16) << 20, .ChunksPerBlock = 1},
          [this](size_t Size) { return allocate(OL_ALLOC_TYPE_HOST, Size); }) {}

MemoryPool L0Memory::makePool(ol_alloc_type_t Kind) {
  PoolOptions Options = Context.Options.Pools[Kind];
  // By default an eighth of the memory, so that other programs keep their room.
  Options.LargeCapacity = Context.Options.LargePools[Kind].value_or(
      std::min<uint64_t>(Device.getProperties().MemorySize / 8,
                         uint64_t(Kind == OL_ALLOC_TYPE_DEVICE ? 4 : 1) << 30));
  // Unless host and device may use a shared allocation at once, two buffers in
  // one block would be tied to the same side.
  if (Kind == OL_ALLOC_TYPE_MANAGED)
    Options.SplitBlocks =
        Device.getProperties().Access.sharedSingleDeviceAllocCapabilities &
        ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
  return {Device, Kind, Options, [this, Kind](size_t Size) {
            Context.allowIndirectAccess(IndirectAccessFlags[Kind]);
            return allocate(Kind, Size);
          }};
}

Expected<std::shared_ptr<void>> L0Memory::allocate(ol_alloc_type_t Kind,
                                                   size_t Size) {
  const L0DeviceInfo &Info = Device.getProperties();
  if (Size >= AbsurdSize)
    return makeError(OL_ERRC_OUT_OF_RESOURCES, "that is more than any memory");

  if (Error Err = Context.activate())
    return Err;

  ze_relaxed_allocation_limits_exp_desc_t Relaxed{
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
      ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  const void *Next = Size > Info.Core.maxMemAllocSize ? &Relaxed : nullptr;
  ze_device_mem_alloc_desc_t OnDevice{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                      Next};
  ze_host_mem_alloc_desc_t OnHost{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                  Kind == OL_ALLOC_TYPE_HOST ? Next : nullptr};

  constexpr size_t Alignment = MemoryPool::BlockAlignment;
  void *Ptr = nullptr;
  Error Err = Kind == OL_ALLOC_TYPE_HOST
                  ? L0_CALL(Context, zeMemAllocHost, Context.get(), &OnHost,
                            Size, Alignment, &Ptr)
              : Kind == OL_ALLOC_TYPE_DEVICE
                  ? L0_CALL(Context, zeMemAllocDevice, Context.get(), &OnDevice,
                            Size, Alignment, Device.get(), &Ptr)
                  : L0_CALL(Context, zeMemAllocShared, Context.get(), &OnDevice,
                            &OnHost, Size, Alignment, Device.get(), &Ptr);
  if (Err) {
    Failure Why = Failure::take(std::move(Err));
    // To the user, a size that the driver will not serve is a lack of memory.
    if (Why.Code == OL_ERRC_INVALID_SIZE)
      Why.Code = OL_ERRC_OUT_OF_RESOURCES;
    return Why.toError();
  }
  std::shared_ptr<void> Block(Ptr, [this](void *Raw) { Context.free(Raw); });
  Context.advanceEpoch();

  if (Kind != OL_ALLOC_TYPE_DEVICE)
    return Block;
  // Drivers back device memory lazily. Running out here is an error that the
  // user can handle; running out at a launch is not. A driver that declines for
  // another reason still makes it resident for kernels, by their access flags.
  ze_result_t Result = Context.Api.zeContextMakeMemoryResident(
      Context.get(), Device.get(), Ptr, Size);
  if (Result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
      Result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
      Result == ZE_RESULT_ERROR_DEVICE_LOST)
    return Context.check("zeContextMakeMemoryResident", Result);
  return Block;
}

} // namespace offload
