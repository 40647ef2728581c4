//===- Queue.cpp - In-order and out-of-order queues -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Queue.h"
#include "Event.h"

namespace adapter {

Expected<Ref<Queue>> Queue::create(Context &Owner, const Device &On,
                                   ur_queue_flags_t Flags, void *Native,
                                   olx_ownership_t Ownership) {
  if (Flags & (UR_QUEUE_FLAG_ON_DEVICE | UR_QUEUE_FLAG_ON_DEVICE_DEFAULT))
    return makeError(UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES,
                     "Level Zero has no queues that kernels enqueue to");
  Expected<const ContextDevice &> Where = Owner.find(On);
  if (!Where)
    return Where.takeError();
  OwnedQueue Imported;
  if (Native)
    if (Error Err = check(adapter::create(Imported, olxImportQueue,
                                          Where->Offload, Native, Ownership)))
      return Err;
  bool IsInOrder =
      Native || !(Flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Queue *Made = new Queue(Owner, *Where, Flags, IsInOrder);
  Ref<Queue> New = Made;
  ScopedLock Lock(Made->Mutex);
  Expected<SubQueue &> First = Made->SubQueues.add(std::move(Imported));
  if (!First)
    return First.takeError();
  First->IsShared = Native;
  Made->First = &*First;
  return New;
}

[[gnu::always_inline]] Expected<NativeWaits>
Queue::findBlockers(ArrayRef<Event *> Waits, bool AfterAll) {
  bool IsOver = false;
  if (BarrierBlockers)
    if (Error Err = query(IsOver, olGetEventInfo, Barrier.get(),
                          OL_EVENT_INFO_IS_COMPLETE))
      return Err;
  if (IsOver)
    BarrierBlockers = {};
  NativeWaits Blockers = BarrierBlockers;
  for (Event *Before : Waits)
    Blockers.add(Before->Blockers);
  if (AfterAll)
    for (SubQueue *Sub : SubQueues.getUnjoined())
      Blockers.add(Sub->getBlockers());
  return Blockers;
}

Expected<SubQueue &> Queue::chooseSubQueue(ur_command_t Kind,
                                           ArrayRef<Event *> Waits,
                                           const NativeWaits &Blockers) {
  if (IsInOrder || Kind == UR_COMMAND_ENQUEUE_NATIVE_EXP)
    return *First;
  // Directly behind a command that it depends on, a command needs no wait.
  for (Event *Before : Waits)
    if (Before->Source == this && !Before->hasSucceeded() &&
        Before->Number == Before->Sub->LastSubmitted &&
        !(Blockers && Before->Sub == First))
      return *Before->Sub;
  return SubQueues.choose(Blockers);
}

// This is put off until the sub-queue's next command or the event's first use.
// Most events are released unused before then, and so never cost a signal.
Error Queue::recordLastEvent(SubQueue &Sub) {
  if (!Sub.Unrecorded)
    return Error::success();
  assert(Sub.Unrecorded->Number == Sub.LastSubmitted &&
         "an event is recorded before the next command");
  ol_event_handle_t Offload = nullptr;
  if (Error Err = check(olCreateEvent(Sub.Offload.get(), &Offload)))
    return Err;
  std::exchange(Sub.Unrecorded, nullptr)->Offload = Offload;
  return Error::success();
}

Error Queue::record(Event &Pending) {
  assert(Pending.Source == this && "the event is one of this queue");
  ScopedLock Lock(Mutex);
  return Pending.Sub->Unrecorded == &Pending ? recordLastEvent(*Pending.Sub)
                                             : Error::success();
}

[[gnu::always_inline]] void Queue::forget(Event &Dying) {
  ScopedLock Lock(Mutex);
  if (Dying.Sub->Unrecorded == &Dying)
    Dying.Sub->Unrecorded = nullptr;
}

[[gnu::always_inline]] Error
Queue::enqueueWaits(SubQueue &Target, ArrayRef<Event *> Waits, bool AfterAll) {
  SmallVector<ol_event_handle_t, 8> List;
  for (Event *Before : Waits) {
    assert(Before->Offload && "submit has recorded the event");
    if (Before->Sub != &Target)
      List.push_back(Before->Offload);
  }
  if (Target.BarriersSeen != NumBarriers)
    List.push_back(Barrier.get());

  SmallVector<OwnedEvent, 4> Ends;
  if (AfterAll)
    for (SubQueue *Other : SubQueues.getUnjoined()) {
      if (Other == &Target || Other->isIdle())
        continue;
      if (Error Err = check(adapter::create(Ends.emplace_back(), olCreateEvent,
                                            Other->Offload.get())))
        return Err;
      List.push_back(Ends.back().get());
    }

  if (!List.empty())
    if (Error Err =
            check(olWaitEvents(Target.Offload.get(), List.data(), List.size())))
      return Err;
  Target.BarriersSeen = NumBarriers;
  if (AfterAll)
    SubQueues.noteJoined(Target);
  return Error::success();
}

Error Queue::submit(ur_command_t Kind, const CommandEvents &Events,
                    Enqueuer Enqueue, bool Blocking) {
  // The events are recorded first, since that takes their queues' mutexes.
  SmallVector<Event *, 8> Waits;
  for (Event *Before : Events.getWaits()) {
    bool IsOver = Before->hasSucceeded();
    // Only an event that could block a sub-queue is worth a driver query.
    if (!IsOver)
      if (Error Err = Before->Blockers ? Before->isComplete().moveInto(IsOver)
                                       : Before->record())
        return Err;
    if (!IsOver)
      Waits.push_back(Before);
  }
  // Without a wait list, these commands wait for all earlier ones.
  bool AfterAll = Events.getWaits().empty() &&
                  (Kind == UR_COMMAND_EVENTS_WAIT ||
                   Kind == UR_COMMAND_EVENTS_WAIT_WITH_BARRIER ||
                   Kind == UR_COMMAND_TIMESTAMP_RECORDING_EXP);

  // This outlives the lock, because an event's destructor takes the mutex.
  Ref<Event> Done;
  ScopedLock Lock(Mutex);
  Expected<NativeWaits> Blockers = findBlockers(Waits, AfterAll);
  if (!Blockers)
    return Blockers.takeError();
  Expected<SubQueue &> Target = chooseSubQueue(Kind, Waits, *Blockers);
  if (!Target)
    return Target.takeError();
  if (Error Err = recordLastEvent(*Target))
    return Err;
  SubQueues.noteCommand(*Target, std::move(*Blockers));
  if (Error Err = enqueueWaits(*Target, Waits, AfterAll))
    return Err;
  Submission Command(*Target);
  ol_queue_handle_t Offload = Command.Offload;
  if (Enqueue)
    if (Error Err = Enqueue(Command))
      return Err;

  // On a queue without profiling, timing is on only for a timestamp's event.
  bool IsStamp = Kind == UR_COMMAND_TIMESTAMP_RECORDING_EXP && !isTimed();
  if (IsStamp)
    if (Error Err = check(olxSetQueueTiming(Offload, true)))
      return Err;
  // The times of an event span all commands since the previous event. So each
  // timed command gets an event, even if the caller wants none.
  if (Events.Done || Blocking || isTimed()) {
    Done = new Event(*this, *Target, Kind, isTimed() || IsStamp);
    Target->Unrecorded = Done.get();
    if (Done->IsTimed || Blocking || Target->IsShared)
      if (Error Err = recordLastEvent(*Target))
        return Err;
  }
  if (IsStamp)
    if (Error Err = check(olxSetQueueTiming(Offload, false)))
      return Err;

  // These create events. They come after the command's own, or they would take
  // its times.
  for (auto [Contents, Offset, Count] : Command.Writes)
    if (Error Err = Contents->noteWrite(Offload, Offset, Count))
      return Err;

  if (Kind == UR_COMMAND_EVENTS_WAIT_WITH_BARRIER && !IsInOrder) {
    if (Error Err = check(adapter::create(Barrier, olCreateEvent, Offload)))
      return Err;
    Target->BarriersSeen = ++NumBarriers;
    BarrierBlockers = Target->getBlockers();
  }
  Lock.unlock();

  if (Blocking)
    if (Error Err = Done->wait())
      return Err;
  return Events.Done ? publish(std::move(Done), *Events.Done)
                     : Error::success();
}

Error Queue::finish(bool SkipBlocked) {
  SmallVector<std::pair<SubQueue *, uint64_t>, 4> Busy;
  ScopedLock Lock(Mutex);
  for (SubQueue *Sub : SubQueues.getBusy())
    if (!(SkipBlocked && Sub->isBlocked()))
      Busy.emplace_back(Sub, Sub->LastSubmitted);
  Lock.unlock();

  // A failure does not end the wait, as the other sub-queues may still be using
  // the caller's memory.
  ol_result_t Failed = nullptr;
  for (auto [Sub, Last] : Busy)
    if (ol_result_t Result = olSyncQueue(Sub->Offload.get()))
      Failed = Result;
    else
      Sub->markSucceeded(Last);
  return check(Failed);
}

Expected<bool> Queue::isEmpty() {
  ScopedLock Lock(Mutex);
  for (SubQueue *Sub : SubQueues.getBusy()) {
    bool IsEmpty = false;
    if (Error Err = query(IsEmpty, olGetQueueInfo, Sub->Offload.get(),
                          OL_QUEUE_INFO_EMPTY))
      return Err;
    if (!IsEmpty)
      return false;
    Sub->markSucceeded(Sub->LastSubmitted);
  }
  return true;
}

Error Queue::getNative(ur_native_handle_t &Out) {
  // A native command calls this under the mutex, but only after an earlier call
  // has set IsShared.
  if (!First->IsShared) {
    ScopedLock Lock(Mutex);
    if (Error Err = recordLastEvent(*First))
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
  // Its pNativeData points to a flag that says whether the handle is an
  // immediate command list.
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
    return Answer(&Self.Dev.Owner);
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

/// liboffload does not batch commands, so there is nothing to flush.
Error flushQueue(Queue &) { return Error::success(); }

Error enqueueWait(Queue &Self, CommandEvents Events) {
  return Self.submit(UR_COMMAND_EVENTS_WAIT, Events);
}

Error enqueueBarrier(Queue &Self, CommandEvents Events) {
  return Self.submit(UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, Events);
}

/// The only extended property is a hint, which is ignored.
Error enqueueBarrierExt(Queue &Self, const ur_exp_enqueue_ext_properties_t *,
                        CommandEvents Events) {
  return enqueueBarrier(Self, Events);
}

Error enqueueTimestamp(Queue &Self, bool Blocking, CommandEvents Events) {
  return Self.submit(UR_COMMAND_TIMESTAMP_RECORDING_EXP, Events, nullptr,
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
