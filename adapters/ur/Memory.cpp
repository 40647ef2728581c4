//===- Memory.cpp - What buffers and images have in common ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"
#include "Queue.h"

namespace adapter {

Expected<void *> Memory::acquire(ol_queue_handle_t OffloadQueue,
                                 const ContextDevice &On) const {
  Expected<void *> Place = Contents->acquire(OffloadQueue, On.Slot, Offset,
                                             getReach(), Access::Update);
  if (!Place)
    return Place;
  return static_cast<char *>(*Place) + Offset;
}

Error Memory::checkContext(const Context &User) const {
  if (Contents->Owner == &User)
    return Error::success();
  return makeError(UR_RESULT_ERROR_INVALID_CONTEXT,
                   "the memory object belongs to another context");
}

Error checkHostPointer(ur_mem_flags_t Flags, const void *Host) {
  if (bool(Host) == bool(Flags & (UR_MEM_FLAG_USE_HOST_POINTER |
                                  UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)))
    return Error::success();
  return makeError(UR_RESULT_ERROR_INVALID_HOST_PTR,
                   "a host pointer goes with the flag USE_HOST_POINTER or "
                   "ALLOC_COPY_HOST_POINTER, and only with those");
}

namespace {

Error queryMemory(Memory &Self, ur_mem_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_MEM_INFO_SIZE:
    return Answer(Self.Size);
  case UR_MEM_INFO_CONTEXT:
    return Answer(Self.Contents->Owner.get());
  case UR_MEM_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  default:
    return makeUnknownKeyError(Key);
  }
}

/// The caller may write through the handle, so the other copies go stale.
Error getNativeMemory(Memory &Self, Device *On, ur_native_handle_t &Out) {
  Context &Owner = *Self.Contents->Owner;
  Expected<const ContextDevice &> Where =
      On ? Owner.find(*On) : Owner.getAllDevices()[0];
  if (!Where)
    return Where.takeError();
  Expected<void *> Place = Self.acquire(nullptr, *Where);
  if (!Place)
    return Place.takeError();
  if (Self.IsImage)
    return getNative(Out, olxGetNativeImage, olx_image_handle_t(*Place));
  Out = ur_native_handle_t(*Place);
  return Error::success();
}

Error enqueueNativeCommand(
    Queue &On,
    std::remove_pointer_t<ur_exp_enqueue_native_command_function_t> &Append,
    void *Data, ArrayRef<Memory *> Used,
    const ur_exp_enqueue_native_command_properties_t *, CommandEvents Events) {
  ur_native_handle_t List;
  if (Error Err = On.getNative(List))
    return Err;
  auto Run = [&](Submission &Command) -> Error {
    for (Memory *Each : Used) {
      if (Error Err = Each->checkContext(*On.Owner))
        return Err;
      if (Error Err = Each->acquire(Command.Offload, On.Dev).takeError())
        return Err;
    }
    // This second call waits until liboffload has appended all earlier commands
    // to the list.
    if (Error Err = On.getNative(List))
      return Err;
    Append(reinterpret_cast<ur_queue_handle_t>(&On), Data);
    for (Memory *Each : Used)
      Command.noteWrite(*Each->Contents, Each->Offset, Each->getReach());
    return Error::success();
  };
  return On.submit(UR_COMMAND_ENQUEUE_NATIVE_EXP, Events, Run);
}

} // namespace

UR_ENTRY(urMemRetain, retain<Memory>)
UR_ENTRY(urMemRelease, release<Memory>)
UR_ENTRY(urMemGetInfo, queryMemory)
UR_ENTRY(urMemGetNativeHandle, getNativeMemory)
UR_ENTRY(urEnqueueNativeCommandExp, enqueueNativeCommand)

} // namespace adapter
