//===- USM.cpp - Memory that is named by pointers -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Queue.h"

namespace adapter {

/// liboffload already pools all memory. So a UR pool is only a set of
/// allocations, which are freed when it is destroyed.
class Pool : public Counted<Pool> {
public:
  Pool(Context &Owner, bool Zeroes) : Owner(&Owner), Zeroes(Zeroes) {}
  ~Pool() { Owner->freeAll(*this); }

  const Ref<Context> Owner;
  const bool Zeroes;
};

namespace {

template <ol_alloc_type_t Kind>
Error allocateOn(Context &Owner, Device &On, const ur_usm_desc_t *Desc,
                 Pool *From, size_t Size, void *&Out) {
  Out = nullptr;
  Expected<const ContextDevice &> Where = Owner.find(On);
  if (!Where)
    return Where.takeError();
  if (From && From->Owner != &Owner)
    return makeError(UR_RESULT_ERROR_INVALID_CONTEXT,
                     "the pool belongs to another context");
  OwnedMemory New;
  if (ol_result_t Result = create(New, olxMemAllocAligned, Where->Offload, Kind,
                                  Size, Desc ? Desc->align : 0)) {
    switch (Result->Code) {
    case OL_ERRC_INVALID_SIZE:
      return makeError(UR_RESULT_ERROR_INVALID_USM_SIZE, Result->Details);
    case OL_ERRC_INVALID_VALUE:
      return makeError(UR_RESULT_ERROR_INVALID_VALUE, Result->Details);
    case OL_ERRC_OUT_OF_RESOURCES:
      return makeError(Kind == OL_ALLOC_TYPE_HOST
                           ? UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
                           : UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                       Result->Details);
    default:
      return check(Result);
    }
  }
  if (From && From->Zeroes)
    if (Error Err = check(olMemFill(nullptr, New.get(), 1, "", Size)))
      return Err;
  Owner.remember(New.get(), From);
  Out = New.release();
  return Error::success();
}

Error allocateOnHost(Context &Owner, const ur_usm_desc_t *Desc, Pool *From,
                     size_t Size, void *&Out) {
  return allocateOn<OL_ALLOC_TYPE_HOST>(Owner, *Owner.getDevices()[0], Desc,
                                        From, Size, Out);
}

Error freeMemory(Context &Owner, void *Ptr) {
  Owner.forget(Ptr);
  ol_result_t Result = olMemFree(Ptr);
  if (!Result)
    return Error::success();
  // The client may have allocated the memory from the driver, so import it in
  // order to free it. The driver also knows the blocks of liboffload's pools,
  // but the import refuses those.
  if (Allocation Found = Owner.locate(Ptr);
      Found.IsNative && Found.Base == Ptr &&
      !olxImportMemory(Found.On->Offload, Ptr, OLX_OWNERSHIP_TRANSFER))
    return check(olMemFree(Ptr));
  return check(Result, UR_RESULT_ERROR_INVALID_MEM_OBJECT);
}

Error queryAllocation(Context &Owner, const void *Ptr, ur_usm_alloc_info_t Key,
                      Reply Answer) {
  Allocation Found = Owner.locate(Ptr);
  if (Key == UR_USM_ALLOC_INFO_TYPE)
    return Answer(Found.Type);
  if (!Found.On)
    return makeError(UR_RESULT_ERROR_INVALID_VALUE,
                     "the pointer is in no allocation of the context");
  switch (Key) {
  case UR_USM_ALLOC_INFO_BASE_PTR:
    return Answer(Found.Base);
  case UR_USM_ALLOC_INFO_SIZE:
    return Answer(Found.Size);
  case UR_USM_ALLOC_INFO_DEVICE:
    return Answer(&Found.On->Owner);
  case UR_USM_ALLOC_INFO_POOL:
    return Answer(Owner.findPool(Found.Base));
  default:
    return makeUnknownKeyError(Key);
  }
}

Error createPool(Context &Owner, ur_usm_pool_desc_t &Desc, Pool *&Out) {
  return publish<Pool>(
      new Pool(Owner, Desc.flags & UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK),
      Out);
}

Error queryPool(Pool &Self, ur_usm_pool_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_USM_POOL_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  case UR_USM_POOL_INFO_CONTEXT:
    return Answer(Self.Owner.get());
  default:
    return makeUnknownKeyError(Key);
  }
}

/// This only hints that the range will be copied, so on a device that cannot
/// register memory it does nothing.
Error registerMemory(Context &Owner, void *Ptr, size_t Size) {
  const ContextDevice &First = Owner.getAllDevices()[0];
  if (!First.Owner.supports(OLX_FEATURE_HOST_REGISTRATION))
    return Error::success();
  return check(olMemRegister(First.Offload, Ptr, Size, 0, &Ptr));
}

Error unregisterMemory(Context &Owner, void *Ptr) {
  const ContextDevice &First = Owner.getAllDevices()[0];
  if (!First.Owner.supports(OLX_FEATURE_HOST_REGISTRATION))
    return Error::success();
  return check(olMemUnregister(First.Offload, Ptr));
}

Error copyPointers(Context &Owner, ol_queue_handle_t OffloadQueue, void *To,
                   const void *From, size_t Size) {
  return check(olMemcpy(OffloadQueue, To, Owner.getOwner(To), From,
                        Owner.getOwner(From), Size));
}

Error copyNow(Context &Owner, void *To, const void *From, size_t Size) {
  return copyPointers(Owner, nullptr, To, From, Size);
}

Error enqueueCopy(Queue &On, bool Blocking, void *To, const void *From,
                  size_t Size, CommandEvents Events) {
  auto Run = [&](Submission &Command) {
    return copyPointers(*On.Owner, Command.Offload, To, From, Size);
  };
  return On.submit(UR_COMMAND_USM_MEMCPY, Events, Run, Blocking);
}

olx_rect_t describeRows(Queue &On, const void *Ptr, size_t Pitch) {
  return {sizeof(olx_rect_t), const_cast<void *>(Ptr), On.Owner->getOwner(Ptr),
          Pitch};
}

Error enqueueCopy2D(Queue &On, bool Blocking, void *To, size_t ToPitch,
                    const void *From, size_t FromPitch, size_t Width,
                    size_t Height, CommandEvents Events) {
  olx_rect_t Dst = describeRows(On, To, ToPitch);
  olx_rect_t Src = describeRows(On, From, FromPitch);
  auto Run = [&](Submission &Command) {
    return check(olxMemcpyRect(Command.Offload, &Dst, &Src, Width, Height, 1));
  };
  return On.submit(UR_COMMAND_USM_MEMCPY_2D, Events, Run, Blocking);
}

Error enqueueFill(Queue &On, void *To, size_t PatternSize, const void *Pattern,
                  size_t Size, CommandEvents Events) {
  return On.submit(UR_COMMAND_USM_FILL, Events, [&](Submission &Command) {
    return check(olMemFill(Command.Offload, To, PatternSize, Pattern, Size));
  });
}

Error enqueueFill2D(Queue &On, void *To, size_t Pitch, size_t PatternSize,
                    const void *Pattern, size_t Width, size_t Height,
                    CommandEvents Events) {
  olx_rect_t Dst = describeRows(On, To, Pitch);
  return On.submit(UR_COMMAND_USM_FILL_2D, Events, [&](Submission &Command) {
    return check(olxMemFillRect(Command.Offload, &Dst, PatternSize, Pattern,
                                Width, Height, 1));
  });
}

Error enqueuePrefetch(Queue &On, const void *Ptr, size_t Size,
                      ur_usm_migration_flags_t, CommandEvents Events) {
  return On.submit(UR_COMMAND_USM_PREFETCH, Events, [&](Submission &Command) {
    return check(olxMemPrefetch(Command.Offload, Ptr, Size));
  });
}

/// Advice changes no result, so flags that Level Zero lacks are ignored.
Error enqueueAdvice(Queue &On, const void *Ptr, size_t Size,
                    ur_usm_advice_flags_t Flags, Event **Done) {
  static constexpr std::pair<ur_usm_advice_flag_t, olx_advice_t> Rows[] = {
#define SAME(Name) {UR_USM_ADVICE_FLAG_##Name, OLX_ADVICE_##Name}
      SAME(SET_READ_MOSTLY),
      SAME(CLEAR_READ_MOSTLY),
      SAME(SET_PREFERRED_LOCATION),
      SAME(CLEAR_PREFERRED_LOCATION),
      SAME(SET_NON_ATOMIC_MOSTLY),
      SAME(CLEAR_NON_ATOMIC_MOSTLY),
      SAME(BIAS_CACHED),
      SAME(BIAS_UNCACHED)
#undef SAME
  };
  auto Run = [&](Submission &Command) -> Error {
    for (auto [Flag, Advice] : Rows)
      if (Flags & Flag)
        if (Error Err = check(olxMemAdvise(Command.Offload, Ptr, Size, Advice)))
          return Err;
    return Error::success();
  };
  return On.submit(UR_COMMAND_USM_ADVISE, {.Done = Done}, Run);
}

} // namespace

UR_ENTRY(urUSMHostAlloc, allocateOnHost)
UR_ENTRY(urUSMDeviceAlloc, allocateOn<OL_ALLOC_TYPE_DEVICE>)
UR_ENTRY(urUSMSharedAlloc, allocateOn<OL_ALLOC_TYPE_MANAGED>)
UR_ENTRY(urUSMFree, freeMemory)
UR_ENTRY(urUSMGetMemAllocInfo, queryAllocation)
UR_ENTRY(urUSMPoolCreate, createPool)
UR_ENTRY(urUSMPoolRetain, retain<Pool>)
UR_ENTRY(urUSMPoolRelease, release<Pool>)
UR_ENTRY(urUSMPoolGetInfo, queryPool)
UR_ENTRY(urUSMImportExp, registerMemory)
UR_ENTRY(urUSMReleaseExp, unregisterMemory)
UR_ENTRY(urUSMContextMemcpyExp, copyNow)
UR_ENTRY(urEnqueueUSMMemcpy, enqueueCopy)
UR_ENTRY(urEnqueueUSMMemcpy2D, enqueueCopy2D)
UR_ENTRY(urEnqueueUSMFill, enqueueFill)
UR_ENTRY(urEnqueueUSMFill2D, enqueueFill2D)
UR_ENTRY(urEnqueueUSMPrefetch, enqueuePrefetch)
UR_ENTRY(urEnqueueUSMAdvise, enqueueAdvice)

} // namespace adapter
