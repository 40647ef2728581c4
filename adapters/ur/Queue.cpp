//===- Queue.cpp - Queues in and out of order -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Queue.h"
#include "Event.h"
#include "Storage.h"

namespace adapter {

/// Enough to overlap copies in both directions with kernels.
static constexpr size_t UsualLanes = 4;

void Lane::advance(uint64_t Number) {
  for (uint64_t Old = Past;
       Old < Number && !Past.compare_exchange_weak(Old, Number);)
    ;
}

Expected<Ref<Queue>> Queue::create(Context &Owner, const Device &On,
                                   ur_queue_flags_t Flags, void *Native,
                                   olx_ownership_t Ownership) {
  if (Flags & (UR_QUEUE_FLAG_ON_DEVICE | UR_QUEUE_FLAG_ON_DEVICE_DEFAULT))
    return makeError(UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES,
                     "Level Zero has no queues that kernels enqueue to");
  Expected<const Member &> Where = Owner.find(On);
  if (!Where)
    return Where.takeError();
  Ref<Queue> New = new Queue(Owner, *Where, Flags);
  New->HasOneLane =
      Native || !(Flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  OwnedQueue Imported;
  if (Native)
    if (Error Err = check(adapter::create(Imported, olxImportQueue,
                                          Where->Offload, Native, Ownership)))
      return Err;
  Expected<Lane &> First = New->addLane(std::move(Imported));
  if (!First)
    return First.takeError();
  First->IsShared = Native;
  New->First = &*First;
  return New;
}

Expected<Lane &> Queue::addLane(OwnedQueue Offload) {
  if (!Offload)
    if (Error Err = check(adapter::create(Offload, olCreateQueue, On.Offload)))
      return Err;
  if (isTimed())
    if (Error Err = check(olxSetQueueTiming(Offload.get(), true)))
      return Err;
  Lanes.emplace_back().Offload = std::move(Offload);
  return Lanes.back();
}

Expected<Hold> Queue::findHold(ArrayRef<Event *> Waits, bool ForAll) {
  bool IsOver = false;
  if (BarrierHold)
    if (Error Err = query(IsOver, olGetEventInfo, Barrier.get(),
                          OL_EVENT_INFO_IS_COMPLETE))
      return Err;
  if (IsOver)
    BarrierHold = {};
  Hold By = BarrierHold;
  for (Event *Before : Waits)
    By.add(Before->HeldBy);
  if (ForAll)
    for (Lane &Each : Lanes)
      By.add(Each.getHold());
  return By;
}

Expected<Lane &> Queue::chooseLane(ur_command_t Kind, ArrayRef<Event *> Waits,
                                   const Hold &By) {
  if (HasOneLane || Kind == UR_COMMAND_ENQUEUE_NATIVE_EXP)
    return *First;
  // The client's own commands need the first lane, so that is never held.
  auto IsOpen = [&](Lane &Each) { return !By || &Each != First; };
  for (Event *Before : Waits)
    if (Before->Source == this && Before->Number == Before->OnLane->Last &&
        IsOpen(*Before->OnLane))
      return *Before->OnLane;
  for (Lane &Each : Lanes)
    if (Each.isIdle() && IsOpen(Each))
      return Each;
  // Asking the driver which lane is free would cost more than a launch.
  for (size_t I = 0; Lanes.size() >= UsualLanes && I < Lanes.size(); ++I) {
    Lane &Next = Lanes[NextLane++ % Lanes.size()];
    bool Suits = By.includes(Next.getHold());
    if (!Suits) {
      if (Error Err = query(Suits, olGetQueueInfo, Next.Offload.get(),
                            OL_QUEUE_INFO_EMPTY))
        return Err;
      if (Suits)
        Next.advance(Next.Last);
    }
    if (Suits && IsOpen(Next))
      return Next;
  }
  return addLane();
}

bool Queue::isHeld(ol_queue_handle_t Offload) const {
  return llvm::any_of(Lanes, [&](const Lane &Each) {
    return Each.Offload.get() == Offload && Each.isHeld();
  });
}

/// Most events are released unused before the next command. They never cost
/// the driver a signal.
Error Queue::seal(Lane &Which) {
  if (!Which.Tail)
    return Error::success();
  ol_event_handle_t Offload = nullptr;
  if (Error Err = check(olCreateEvent(Which.Offload.get(), &Offload)))
    return Err;
  std::exchange(Which.Tail, nullptr)->Offload = Offload;
  return Error::success();
}

Error Queue::record(Event &Pending) {
  std::lock_guard Lock(Mutex);
  return Pending.OnLane->Tail == &Pending ? seal(*Pending.OnLane)
                                          : Error::success();
}

void Queue::forget(Event &Dying) {
  std::lock_guard Lock(Mutex);
  if (Dying.OnLane->Tail == &Dying)
    Dying.OnLane->Tail = nullptr;
}

Error Queue::enqueueWaits(Lane &Target, ArrayRef<Event *> Waits, bool ForAll) {
  SmallVector<ol_event_handle_t, 8> List;
  for (Event *Before : Waits)
    if (Before->OnLane != &Target)
      List.push_back(Before->Offload);
  if (Target.BarriersSeen != NumBarriers)
    List.push_back(Barrier.get());

  SmallVector<OwnedEvent, UsualLanes> Ends;
  if (ForAll)
    for (Lane &Other : Lanes) {
      if (&Other == &Target || Other.isIdle())
        continue;
      if (Error Err = check(adapter::create(Ends.emplace_back(), olCreateEvent,
                                            Other.Offload.get())))
        return Err;
      List.push_back(Ends.back().get());
    }

  if (!List.empty())
    if (Error Err =
            check(olWaitEvents(Target.Offload.get(), List.data(), List.size())))
      return Err;
  Target.BarriersSeen = NumBarriers;
  return Error::success();
}

Error Queue::submit(ur_command_t Kind, const Order &When, Body Run,
                    bool Blocking) {
  // First, as this takes the locks of their queues.
  SmallVector<Event *, 8> Waits;
  for (Event *Before : When.getWaits()) {
    bool IsOver = Before->isPast();
    // Only what may hold a lane is worth a question to the driver.
    if (!IsOver)
      if (Error Err = !Before->HeldBy ? Before->record()
                                      : Before->isComplete().moveInto(IsOver))
        return Err;
    if (!IsOver)
      Waits.push_back(Before);
  }

  // Its destructor takes the lock.
  Ref<Event> Done;
  std::unique_lock Lock(Mutex);
  // Without a list, these wait for all earlier commands.
  bool ForAll =
      When.getWaits().empty() && (Kind == UR_COMMAND_EVENTS_WAIT ||
                                  Kind == UR_COMMAND_EVENTS_WAIT_WITH_BARRIER ||
                                  Kind == UR_COMMAND_TIMESTAMP_RECORDING_EXP);
  Expected<Hold> By = findHold(Waits, ForAll);
  if (!By)
    return By.takeError();
  Expected<Lane &> Target = chooseLane(Kind, Waits, *By);
  if (!Target)
    return Target.takeError();
  ol_queue_handle_t Offload = Target->Offload.get();
  if (Error Err = seal(*Target))
    return Err;
  ++Target->Last;
  if (*By) {
    By->add(Target->getHold());
    Target->HeldBy = std::move(*By);
    Target->HeldUntil = Target->Last;
  }
  if (Error Err = enqueueWaits(*Target, Waits, ForAll))
    return Err;
  Written.clear();
  if (Run)
    if (Error Err = Run(Offload))
      return Err;

  bool IsStamp = Kind == UR_COMMAND_TIMESTAMP_RECORDING_EXP && !isTimed();
  if (IsStamp)
    if (Error Err = check(olxSetQueueTiming(Offload, true)))
      return Err;
  // An event's times begin at the one before, so a timed command needs one.
  if (When.Done || Blocking || isTimed()) {
    Done = new Event(*this, *Target, Kind, isTimed() || IsStamp);
    Target->Tail = Done.get();
    if (Done->IsTimed || Blocking || Target->IsShared)
      if (Error Err = seal(*Target))
        return Err;
  }
  if (IsStamp)
    if (Error Err = check(olxSetQueueTiming(Offload, false)))
      return Err;

  // After the command's own event, or this one would take its times.
  for (auto [Contents, Offset, Count] : Written)
    if (Error Err = Contents->noteWrite(Offload, Offset, Count))
      return Err;

  if (Kind == UR_COMMAND_EVENTS_WAIT_WITH_BARRIER && !HasOneLane) {
    if (Error Err = check(adapter::create(Barrier, olCreateEvent, Offload)))
      return Err;
    Target->BarriersSeen = ++NumBarriers;
    BarrierHold = Target->getHold();
  }
  Lock.unlock();

  if (Blocking)
    if (Error Err = Done->wait())
      return Err;
  return When.Done ? publish(std::move(Done), *When.Done) : Error::success();
}

SmallVector<std::pair<Lane *, uint64_t>, 4>
Queue::getBusyLanes(bool UnlessHeld) {
  SmallVector<std::pair<Lane *, uint64_t>, 4> Busy;
  std::lock_guard Lock(Mutex);
  for (Lane &Each : Lanes)
    if (!Each.isIdle() && !(UnlessHeld && Each.isHeld()))
      Busy.emplace_back(&Each, Each.Last);
  return Busy;
}

Error Queue::finish(bool UnlessHeld) {
  // Also after a failure, as the other lanes may use the caller's memory.
  ol_result_t Failed = nullptr;
  for (auto [Busy, Last] : getBusyLanes(UnlessHeld))
    if (ol_result_t Result = olSyncQueue(Busy->Offload.get()))
      Failed = Result;
    else
      Busy->advance(Last);
  return check(Failed);
}

Expected<bool> Queue::isEmpty() {
  for (auto [Busy, Last] : getBusyLanes()) {
    bool IsEmpty = false;
    if (Error Err = query(IsEmpty, olGetQueueInfo, Busy->Offload.get(),
                          OL_QUEUE_INFO_EMPTY))
      return Err;
    if (!IsEmpty)
      return false;
    Busy->advance(Last);
  }
  return true;
}

Error Queue::getNative(ur_native_handle_t &Out) {
  // A native command calls this with the lock held, but never as the first.
  if (!First->IsShared) {
    std::lock_guard Lock(Mutex);
    if (Error Err = seal(*First))
      return Err;
    First->IsShared = true;
  }
  return adapter::getNative(Out, olxGetNativeQueue, First->Offload.get());
}

namespace {

Error createQueue(Context &Owner, Device &On,
                  const ur_queue_properties_t *Properties, Queue *&Out) {
  Expected<Ref<Queue>> New =
      Queue::create(Owner, On, Properties ? Properties->flags : 0);
  return New ? publish(std::move(*New), Out) : New.takeError();
}

Error importQueue(ur_native_handle_t Native, Context &Owner, Device *On,
                  const ur_queue_native_properties_t *Properties, Queue *&Out) {
  const auto *Usual = findInChain<ur_queue_properties_t>(
      Properties, UR_STRUCTURE_TYPE_QUEUE_PROPERTIES);
  // It points to whether the handle is an immediate list.
  const auto *Form = findInChain<ur_queue_native_desc_t>(
      Properties, UR_STRUCTURE_TYPE_QUEUE_NATIVE_DESC);
  if (!Form || !Form->pNativeData ||
      !*static_cast<int32_t *>(Form->pNativeData))
    return makeError(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                     "a queue is made from an immediate "
                     "ze_command_list_handle_t, not a "
                     "ze_command_queue_handle_t");
  if (!Native)
    return makeError(UR_RESULT_ERROR_INVALID_NULL_HANDLE,
                     "the ze_command_list_handle_t is null");
  Expected<Ref<Queue>> New = Queue::create(
      Owner, On ? *On : *Owner.getDevices()[0], Usual ? Usual->flags : 0,
      (void *)Native, getOwnership(Properties));
  return New ? publish(std::move(*New), Out) : New.takeError();
}

Error getNativeQueue(Queue &Self, ur_queue_native_desc_t *Form,
                     ur_native_handle_t &Out) {
  if (Form && Form->pNativeData)
    *static_cast<int32_t *>(Form->pNativeData) = 1;
  return Self.getNative(Out);
}

Error queryQueue(Queue &Self, ur_queue_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_QUEUE_INFO_CONTEXT:
    return Answer(Self.Owner.get());
  case UR_QUEUE_INFO_DEVICE:
    return Answer(&Self.On.Owner);
  case UR_QUEUE_INFO_FLAGS:
    return Answer(Self.Flags);
  case UR_QUEUE_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  case UR_QUEUE_INFO_EMPTY: {
    Expected<bool> IsEmpty = Self.isEmpty();
    return IsEmpty ? Answer(*IsEmpty) : IsEmpty.takeError();
  }
  default:
    return makeUnknownKeyError(Key);
  }
}

Error finishQueue(Queue &Self) { return Self.finish(); }

/// liboffload holds no command back for a batch.
Error flushQueue(Queue &) { return Error::success(); }

Error enqueueWait(Queue &Self, Order When) {
  return Self.submit(UR_COMMAND_EVENTS_WAIT, When);
}

Error enqueueBarrier(Queue &Self, Order When) {
  return Self.submit(UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, When);
}

/// Its only property is a hint.
Error enqueueBarrierExt(Queue &Self, const ur_exp_enqueue_ext_properties_t *,
                        Order When) {
  return enqueueBarrier(Self, When);
}

Error enqueueTimestamp(Queue &Self, bool Blocking, Order When) {
  return Self.submit(UR_COMMAND_TIMESTAMP_RECORDING_EXP, When, nullptr,
                     Blocking);
}

} // namespace

UR_ENTRY(urQueueCreate, createQueue)
UR_ENTRY(urQueueCreateWithNativeHandle, importQueue)
UR_ENTRY(urQueueGetNativeHandle, getNativeQueue)
UR_ENTRY(urQueueRetain, retain<Queue>)
UR_ENTRY(urQueueRelease, release<Queue>)
UR_ENTRY(urQueueGetInfo, queryQueue)
UR_ENTRY(urQueueFinish, finishQueue)
UR_ENTRY(urQueueFlush, flushQueue)
UR_ENTRY(urEnqueueEventsWait, enqueueWait)
UR_ENTRY(urEnqueueEventsWaitWithBarrier, enqueueBarrier)
UR_ENTRY(urEnqueueEventsWaitWithBarrierExt, enqueueBarrierExt)
UR_ENTRY(urEnqueueTimestampRecordingExp, enqueueTimestamp)

} // namespace adapter
