//===- MemoryAPI.cpp - API functions for memory ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"
#include "Info.h"
#include "Transfer.h"

#include "llvm/Support/MathExtras.h"

using namespace offload;

static MemoryManager &getMemory() { return Runtime::get()->getMemory(); }

static GenericQueueTy *getQueue(Live<QueueObject> *Object) {
  return Object ? (*Object)->Queue.get() : nullptr;
}

Error offload::olxMemAllocAlignedImpl(Live<DeviceObject> &Object,
                                      ol_alloc_type_t Type, size_t Size,
                                      size_t Alignment, void **Out) {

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

[[gnu::flatten]] Error offload::olMemAllocImpl(Live<DeviceObject> &Object,
                                               ol_alloc_type_t Type,
                                               size_t Size, void **Out) {
  return olxMemAllocAlignedImpl(Object, Type, Size, 0, Out);
}

Error offload::olMemFreeImpl(void *Address) {
  return getMemory().free(Address);
}

Error offload::olxTrimMemoryPoolsImpl(Live<DeviceObject> &Object) {
  getMemory().trim(&Object->Device);
  return Error::success();
}

static Expected<InfoValue> queryMemory(const void *Ptr, ol_mem_info_t Key) {
  std::optional<Allocation> Found = getMemory().getMap().find(Ptr);
  if (!Found || Found->IsGlobal || Ptr >= Found->Base + Found->Size)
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

Error offload::olGetMemInfoImpl(const void *Ptr, ol_mem_info_t Key, size_t Size,
                                void *Value) {
  return writeInfo(queryMemory(Ptr, Key), Size, Value);
}

Error offload::olGetMemInfoSizeImpl(const void *Ptr, ol_mem_info_t Key,
                                    size_t *Size) {
  return writeInfoSize(queryMemory(Ptr, Key), Size);
}

Error offload::olMemcpyImpl(Live<QueueObject> *Queue, void *To,
                            Live<DeviceObject> &ToDevice, const void *From,
                            Live<DeviceObject> &FromDevice, size_t Size) {
  return copyMemory(getQueue(Queue), To, ToDevice->Device, From,
                    FromDevice->Device, Size);
}

Error offload::olxMemcpyRectImpl(Live<QueueObject> *Queue,
                                 const olx_rect_t *Dst, const olx_rect_t *Src,
                                 size_t RowBytes, size_t Rows, size_t Slices) {
  RectCopy Rect{{}, {}, RowBytes, Rows, Slices};
  Live<DeviceObject> ToDevice, FromDevice;
  if (Error Err = readRect(*Dst, "Dst", Rect.To, ToDevice))
    return Err;
  if (Error Err = readRect(*Src, "Src", Rect.From, FromDevice))
    return Err;
  return copyRect(getQueue(Queue), Rect, ToDevice->Device, FromDevice->Device);
}

static Error checkPattern(StringRef Name, size_t Size, size_t PatternSize) {
  if (PatternSize && Size % PatternSize == 0)
    return Error::success();
  return makeError(OL_ERRC_INVALID_SIZE,
                   Name + " " + Twine(Size) +
                       " is not a multiple of PatternSize " +
                       Twine(PatternSize));
}

Error offload::olMemFillImpl(Live<QueueObject> *Queue, void *To,
                             size_t PatternSize, const void *Pattern,
                             size_t Size) {
  if (Error Err = checkPattern("FillSize", Size, PatternSize))
    return Err;
  return fillMemory(getMemory(), getQueue(Queue), To,
                    toBytes(Pattern, PatternSize), Size);
}

Error offload::olxMemFillRectImpl(Live<QueueObject> *Queue,
                                  const olx_rect_t *Dst, size_t PatternSize,
                                  const void *Pattern, size_t RowBytes,
                                  size_t Rows, size_t Slices) {
  if (Error Err = checkPattern("RowBytes", RowBytes, PatternSize))
    return Err;
  RectCopy Box{{}, {}, RowBytes, Rows, Slices};
  Live<DeviceObject> Owner;
  if (Error Err = readRect(*Dst, "Dst", Box.To, Owner))
    return Err;
  return fillRect(getQueue(Queue), Box, Owner->Device,
                  toBytes(Pattern, PatternSize));
}

Error offload::olxMemPrefetchImpl(Live<QueueObject> &Object, const void *Ptr,
                                  size_t Size) {
  return hintMemory(*Object->Queue, Ptr, Size, std::nullopt);
}

Error offload::olxMemAdviseImpl(Live<QueueObject> &Object, const void *Ptr,
                                size_t Size, olx_advice_t Advice) {
  if (unsigned(Advice) > OLX_ADVICE_BIAS_UNCACHED)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Advice " + Twine(unsigned(Advice)) +
                         " is not a kind of advice");
  return hintMemory(*Object->Queue, Ptr, Size, Advice);
}

Error offload::olMemRegisterImpl(Live<DeviceObject> &Object, void *Ptr,
                                 size_t Size, ol_memory_register_flags_t,
                                 void **Pinned) {

  if (Error Err = Object->Device.getMemory().getHostRegistry().add(Ptr, Size))
    return Err;
  *Pinned = Ptr;
  return Error::success();
}

Error offload::olMemUnregisterImpl(Live<DeviceObject> &Object, void *Ptr) {
  return Object->Device.getMemory().getHostRegistry().remove(Ptr);
}
