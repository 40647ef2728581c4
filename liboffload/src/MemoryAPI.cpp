//===- MemoryAPI.cpp - Entry points for memory ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"
#include "Info.h"
#include "Transfer.h"

#include "llvm/Support/MathExtras.h"

using namespace offload;

namespace {

MemoryManager &getMemory() { return Runtime::get()->getMemory(); }

GenericQueueTy *getQueue(Live<QueueObject> *Object) {
  return Object ? (*Object)->Queue.get() : nullptr;
}

Error allocateAligned(Live<DeviceObject> &Object, ol_alloc_type_t Type,
                      size_t Size, size_t Alignment, NonNull<void **> Out) {
  if (Size == 0)
    return makeError(OL_ERRC_INVALID_SIZE, "Size is 0");
  if (unsigned(Type) >= OL_ALLOC_TYPE_LAST)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Type " + Twine(unsigned(Type)) +
                         " is not a kind of allocation");
  if (Alignment && !llvm::isPowerOf2_64(Alignment))
    return makeError(OL_ERRC_INVALID_VALUE, "Alignment " + Twine(Alignment) +
                                                " is not a power of two");
  return getMemory()
      .allocate(Object->Device, Type, Size, Alignment)
      .moveInto(*Out);
}

[[gnu::flatten]] Error allocate(Live<DeviceObject> &Object,
                                ol_alloc_type_t Type, size_t Size,
                                NonNull<void **> Out) {
  return allocateAligned(Object, Type, Size, 0, Out);
}

Error release(NonNull<void *> Address) { return getMemory().free(Address); }

Error trimPools(Live<DeviceObject> &Object) {
  getMemory().trim(&Object->Device);
  return Error::success();
}

Expected<InfoValue> queryMemory(NonNull<const void *> Ptr, ol_mem_info_t Key) {
  std::optional<Allocation> Found = getMemory().getMap().find(Ptr);
  if (!Found || Found->IsGlobal || Ptr.Value >= Found->Base + Found->Size)
    return makeError(OL_ERRC_NOT_FOUND,
                     formatAddress(Ptr) + " is in no allocation of olMemAlloc");
  switch (Key) {
  case OL_MEM_INFO_DEVICE:
    return InfoValue::of(Found->Device->getHandle());
  case OL_MEM_INFO_BASE:
    return InfoValue::of(Found->Base);
  case OL_MEM_INFO_SIZE:
    return InfoValue::of(Found->Size);
  case OL_MEM_INFO_TYPE:
    return InfoValue::of(Found->Kind);
  default:
    return makeUnknownKeyError(Key);
  }
}

Error copy(Live<QueueObject> *Queue, NonNull<void *> To,
           Live<DeviceObject> &ToDevice, NonNull<const void *> From,
           Live<DeviceObject> &FromDevice, size_t Size) {
  return copyMemory(getQueue(Queue), To, ToDevice->Device, From,
                    FromDevice->Device, Size);
}

Error copyRectangle(Live<QueueObject> *Queue, NonNull<const olx_rect_t *> Dst,
                    NonNull<const olx_rect_t *> Src, size_t RowBytes,
                    size_t Rows, size_t Slices) {
  RectCopy Rect{{}, {}, RowBytes, Rows, Slices};
  Live<DeviceObject> ToDevice, FromDevice;
  if (Error Err = readRect(*Dst, "Dst", Rect.To, ToDevice))
    return Err;
  if (Error Err = readRect(*Src, "Src", Rect.From, FromDevice))
    return Err;
  return copyRect(getQueue(Queue), Rect, ToDevice->Device, FromDevice->Device);
}

Error checkPattern(StringRef Name, size_t Size, size_t PatternSize) {
  if (PatternSize && Size % PatternSize == 0)
    return Error::success();
  return makeError(OL_ERRC_INVALID_SIZE,
                   Name + " " + Twine(Size) +
                       " is not a multiple of PatternSize " +
                       Twine(PatternSize));
}

Error fill(Live<QueueObject> *Queue, NonNull<void *> To, size_t PatternSize,
           NonNull<const void *> Pattern, size_t Size) {
  if (Error Err = checkPattern("FillSize", Size, PatternSize))
    return Err;
  return fillMemory(getMemory(), getQueue(Queue), To,
                    toBytes(Pattern, PatternSize), Size);
}

Error fillRectangle(Live<QueueObject> *Queue, NonNull<const olx_rect_t *> Dst,
                    size_t PatternSize, NonNull<const void *> Pattern,
                    size_t RowBytes, size_t Rows, size_t Slices) {
  if (Error Err = checkPattern("RowBytes", RowBytes, PatternSize))
    return Err;
  RectCopy Box{{}, {}, RowBytes, Rows, Slices};
  Live<DeviceObject> Owner;
  if (Error Err = readRect(*Dst, "Dst", Box.To, Owner))
    return Err;
  return fillRect(getQueue(Queue), Box, Owner->Device,
                  toBytes(Pattern, PatternSize));
}

Error prefetch(Live<QueueObject> &Object, NonNull<const void *> Ptr,
               size_t Size) {
  return hintMemory(*Object->Queue, Ptr, Size, std::nullopt);
}

Error advise(Live<QueueObject> &Object, NonNull<const void *> Ptr, size_t Size,
             olx_advice_t Advice) {
  if (unsigned(Advice) > OLX_ADVICE_BIAS_UNCACHED)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Advice " + Twine(unsigned(Advice)) +
                         " is not a kind of advice");
  return hintMemory(*Object->Queue, Ptr, Size, Advice);
}

Error registerMemory(Live<DeviceObject> &Object, NonNull<void *> Ptr,
                     size_t Size, ol_memory_register_flags_t,
                     NonNull<void **> Pinned) {
  if (Size == 0)
    return makeError(OL_ERRC_INVALID_SIZE, "Size is 0");
  if (Error Err = Object->Device.getHostRegistry().add(Ptr, Size))
    return Err;
  *Pinned = Ptr;
  return Error::success();
}

Error unregisterMemory(Live<DeviceObject> &Object, NonNull<void *> Ptr) {
  return Object->Device.getHostRegistry().remove(Ptr);
}

} // namespace

OFFLOAD_ENTRY(olMemAlloc, allocate,
              (ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
               void **AllocationOut),
              Device, Type, Size, AllocationOut)
OFFLOAD_EXTENSION(olxMemAllocAligned, allocateAligned,
                  (ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
                   size_t Alignment, void **AllocationOut),
                  Device, Type, Size, Alignment, AllocationOut)
OFFLOAD_ENTRY(olMemFree, release, (void *Address), Address)
OFFLOAD_EXTENSION(olxTrimMemoryPools, trimPools, (ol_device_handle_t Device),
                  Device)
OFFLOAD_INFO_ENTRIES(olGetMemInfo, queryMemory, const void *, Ptr,
                     ol_mem_info_t)
OFFLOAD_ENTRY(olMemcpy, copy,
              (ol_queue_handle_t Queue, void *DstPtr,
               ol_device_handle_t DstDevice, const void *SrcPtr,
               ol_device_handle_t SrcDevice, size_t Size),
              Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Size)
OFFLOAD_EXTENSION(olxMemcpyRect, copyRectangle,
                  (ol_queue_handle_t Queue, const olx_rect_t *Dst,
                   const olx_rect_t *Src, size_t RowBytes, size_t Rows,
                   size_t Slices),
                  Queue, Dst, Src, RowBytes, Rows, Slices)
OFFLOAD_ENTRY(olMemFill, fill,
              (ol_queue_handle_t Queue, void *Ptr, size_t PatternSize,
               const void *PatternPtr, size_t FillSize),
              Queue, Ptr, PatternSize, PatternPtr, FillSize)
OFFLOAD_EXTENSION(olxMemFillRect, fillRectangle,
                  (ol_queue_handle_t Queue, const olx_rect_t *Dst,
                   size_t PatternSize, const void *PatternPtr, size_t RowBytes,
                   size_t Rows, size_t Slices),
                  Queue, Dst, PatternSize, PatternPtr, RowBytes, Rows, Slices)
OFFLOAD_EXTENSION(olxMemPrefetch, prefetch,
                  (ol_queue_handle_t Queue, const void *Ptr, size_t Size),
                  Queue, Ptr, Size)
OFFLOAD_EXTENSION(olxMemAdvise, advise,
                  (ol_queue_handle_t Queue, const void *Ptr, size_t Size,
                   olx_advice_t Advice),
                  Queue, Ptr, Size, Advice)
OFFLOAD_ENTRY(olMemRegister, registerMemory,
              (ol_device_handle_t Device, void *Ptr, size_t Size,
               ol_memory_register_flags_t Flags, void **PinnedPtr),
              Device, Ptr, Size, Flags, PinnedPtr)
OFFLOAD_ENTRY(olMemUnregister, unregisterMemory,
              (ol_device_handle_t Device, void *Ptr), Device, Ptr)
