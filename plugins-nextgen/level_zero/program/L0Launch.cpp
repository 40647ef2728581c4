//===- L0Launch.cpp - Appending a kernel to a command list ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Kernel.h"
#include "L0Module.h"

using namespace llvm;

namespace offload {

/// Returns the instance at \p Index if it does not exist yet. Otherwise that
/// one is in use, and this moves on to the next.
[[gnu::noinline]] Expected<L0Kernel::Instance *>
L0Kernel::pickInstance(unsigned &Index) {
  if (Instances[Index])
    Index = (Index + 1) % Instances.size();
  if (!Instances[Index])
    if (Error Err = addInstance(Index))
      return Err;
  return Instances[Index].load();
}

bool L0Kernel::mayReachAnyManagedMemory(const Launch &What) const {
  return !Source.Confined || Context.isExposed() || !Layout ||
         !Layout->Obstacle.empty() || !Source.Confined->contains(getName()) ||
         mayHideManagedMemory(Device, *Layout, What);
}

/// Brings the handle up to date with the context, and clears its offset.
[[gnu::noinline]] Error L0Kernel::refresh(Instance &Own, const Launch &What) {
  uint64_t Epoch = Context.getEpoch();
  ze_kernel_indirect_access_flags_t Wanted = Context.getIndirectAccess();
  // The flag for managed memory is withheld until a launch needs it, so each
  // launch until then comes here. It stays, as Intel's driver never clears one.
  if (Wanted & ~Own.IndirectAccess & ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED &&
      !mayReachAnyManagedMemory(What)) {
    Wanted &= ~ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
    Epoch = 0;
  }
  if (Wanted != Own.IndirectAccess) {
    if (Error Err =
            L0_CALL(Context, zeKernelSetIndirectAccess, Own.Handle, Wanted))
      return Err;
    Own.IndirectAccess = Wanted;
  }
  if (Own.HasOffset)
    if (Error Err =
            L0_CALL(Context, zeKernelSetGlobalOffsetExp, Own.Handle, 0, 0, 0))
      return Err;
  Own.HasOffset = false;
  if (Own.OneCall)
    Own.forgetState();
  // The launch in one call takes no argument sizes. It would read past an
  // argument that we cannot check, and has no specified way to size local
  // memory.
  Own.OneCall = Context.HasOneCallLaunch && Layout &&
                Layout->Obstacle.empty() && !Layout->LocalParameters;
  // A driver looks up the allocation of a pointer when the argument is set. The
  // same address may belong to another allocation by now.
  for (std::string &Value : Own.Arguments)
    Value.clear();
  Own.Epoch = Epoch;
  return Error::success();
}

ze_result_t L0Kernel::appendInOneCall(Instance &Own, Target To,
                                      const Launch &What) {
  assert(What.Slots.size() < Own.Pointers.size() &&
         "the arguments were checked against the layout");
  const void *const *Values = What.Values;
  if (!Values) {
    const void **Next = Own.Pointers.data();
    Values = Next;
    // Kernels have too few arguments for a longer loop to pay.
#pragma clang loop vectorize(disable) interleave(disable) unroll(disable)
    for (const char *Bytes = What.Packed.data();
         const ArgumentSlot &Slot : What.Slots)
      *Next++ = Bytes + Slot.Offset;
  }
  return Context.Api.zeCommandListAppendLaunchKernelWithArguments(
      To.List, Own.Handle, bit_cast<ze_group_count_t>(What.Groups),
      bit_cast<ze_group_size_t>(What.GroupSize), const_cast<void **>(Values),
      nullptr, To.Done, To.After != nullptr, To.After);
}

Error L0Kernel::setArgument(Instance &Own, unsigned Index, const Launch &What) {
  const ArgumentSlot &Slot = What.Slots[Index];
  size_t Size = Slot.Size ? Slot.Size : What.LocalMemory;
  // For local memory, the size is the value to remember.
  StringRef Bytes =
      Slot.IsLocal
          ? StringRef(reinterpret_cast<const char *>(&Size), sizeof(Size))
          : StringRef(static_cast<const char *>(What.getValue(Index)), Size);
  std::string &Held = Own.Arguments[Index];
  if (Context.KeepsKernelState && Held == Bytes)
    return Error::success();

  Held.clear();
  auto Set = [&](const void *Value) {
    return Context.Api.zeKernelSetArgumentValue(Own.Handle, Index, Size, Value);
  };
  ze_result_t Result = Set(Slot.IsLocal ? nullptr : Bytes.data());
  // Intel's driver 22.43 refuses a value that is a null pointer, and wants no
  // value instead.
  if (Result == ZE_RESULT_ERROR_INVALID_ARGUMENT &&
      Bytes.count('\0') == sizeof(void *) && Bytes.size() == sizeof(void *))
    Result = Set(nullptr);
  if (Error Err = Context.check("zeKernelSetArgumentValue", Result))
    return addContext("argument " + Twine(Index + 1) + " of '" + getName() +
                          "'",
                      std::move(Err));
  Held = Bytes;
  return Error::success();
}

Error L0Kernel::appendStepwise(Instance &Own, Target To, const Launch &What) {
  Own.Arguments.resize(What.Slots.size());
  for (unsigned Index = 0; Index < What.Slots.size(); ++Index)
    if (Error Err = setArgument(Own, Index, What))
      return Err;
  const ol_dimensions_t &Size = What.GroupSize;
  if (!Context.KeepsKernelState ||
      std::memcmp(&Own.GroupSize, &Size, sizeof(Size)) != 0) {
    Own.GroupSize = {};
    if (Error Err = L0_CALL(Context, zeKernelSetGroupSize, Own.Handle, Size.x,
                            Size.y, Size.z))
      return Err;
    Own.GroupSize = Size;
  }
  auto Groups = bit_cast<ze_group_count_t>(What.Groups);
  if (What.Extras && What.Extras->IsCooperative)
    return L0_CALL(Context, zeCommandListAppendLaunchCooperativeKernel, To.List,
                   Own.Handle, &Groups, To.Done, To.After != nullptr, To.After);
  return L0_CALL(Context, zeCommandListAppendLaunchKernel, To.List, Own.Handle,
                 &Groups, To.Done, To.After != nullptr, To.After);
}

[[gnu::noinline]] Error L0Kernel::appendWithExtras(Instance &Own, Target To,
                                                   const Launch &What) {
  // A launch in one call may have changed the handle, and the driver may have
  // reused a texture's handle for another texture.
  Own.forgetState();
  ol_dimensions_t Offset = What.Extras->Offset;
  if (Offset.x || Offset.y || Offset.z) {
    // The next launch refreshes the handle, which clears the offset.
    Own.HasOffset = true;
    Own.Epoch = 0;
    if (Error Err = L0_CALL(Context, zeKernelSetGlobalOffsetExp, Own.Handle,
                            Offset.x, Offset.y, Offset.z))
      return Err;
  }
  return appendStepwise(Own, To, What);
}

[[gnu::always_inline]] Error
L0Kernel::append(Target To, unsigned &InstanceIndex, const Launch &What) {
  Instance *Own = Instances[InstanceIndex];
  if (!Own || !Own->Mutex.tryLock()) [[unlikely]] {
    if (Error Err = pickInstance(InstanceIndex).moveInto(Own))
      return Err;
    Own->Mutex.lock();
  }
  ScopedLock Lock(Own->Mutex, std::adopt_lock);
  if (Own->Epoch != Context.getEpoch()) [[unlikely]]
    if (Error Err = refresh(*Own, What))
      return Err;
  if (What.Extras)
    return appendWithExtras(*Own, To, What);
  if (Own->OneCall) {
    ze_result_t Result = appendInOneCall(*Own, To, What);
    if (Result == ZE_RESULT_SUCCESS) [[likely]]
      return Error::success();
    if (Result != ZE_RESULT_ERROR_UNSUPPORTED_FEATURE &&
        Result != ZE_RESULT_ERROR_UNSUPPORTED_VERSION)
      return Context.describe("zeCommandListAppendLaunchKernelWithArguments",
                              Result);
    Context.HasOneCallLaunch = Own->OneCall = false;
    Own->forgetState();
  }
  return appendStepwise(*Own, To, What);
}

} // namespace offload
