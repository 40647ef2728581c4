//===- Event.cpp - Events and their pools ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Event.h"

#include "Checks.h"
#include "Engine.h"
#include "Entry.h"
#include "IntelQuirks.h"
#include "Scheduler.h"

using namespace llvm;
using namespace zep;

Error EventPool::takeSlot(uint32_t Index) {
  if (Index >= Size)
    return violation("E4", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "there is no slot " + Twine(Index) + " in a pool of " +
                         Twine(Size));
  std::lock_guard Lock(Mutex);
  if (isStrict() && !Taken.insert(Index).second)
    return violation("E4", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "slot " + Twine(Index) + " already holds an event");
  return Error::success();
}

void EventPool::freeSlot(uint32_t Index) {
  std::lock_guard Lock(Mutex);
  Taken.erase(Index);
}

static Error refuseCounterEvent() {
  return violation("E3", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                   "the host cannot signal or reset a counter-based event");
}

Error Event::hostSignal() {
  if (CounterBased)
    return refuseCounterEvent();
  if (isStrict())
    return strict::signal(*this);
  Waiters Woken;
  signal({}, Woken);
  resumeAll(Woken);
  return Error::success();
}

Error Event::hostReset() {
  if (CounterBased)
    return refuseCounterEvent();
  if (isStrict()) {
    strict::releaseFromList(*this);
    return strict::reset(*this);
  }
  clear();
  return Error::success();
}

Expected<bool> Event::hostWait(Deadline Limit) {
  if (CounterBased)
    return latest()->hostWait(Limit);
  if (isStrict())
    return strict::afterWait(*this, strict::wait(*this, Limit), Limit);
  std::unique_lock Lock(Mutex);
  if (!Limit.sleep(Changed, Lock, [&] { return Now != State::Clear; }))
    return false;
  if (Failed)
    return Failed.error();
  if (Now == State::Signalled)
    return true;
  DeviceMarker &End = *Current;
  Lock.unlock();
  return End.Dev->watch(Limit.await(*End.Point, &backend::Marker::wait,
                                    &backend::Marker::waitUntil,
                                    &backend::Marker::isReached));
}

Expected<bool> Event::precede(backend::Stream &Stream, Engine &Waiter) {
  std::lock_guard Lock(Mutex);
  if (Now == State::Clear) {
    Held.push_back(Waiter.shared_from_this());
    return false;
  }
  if (Failed)
    return Failed.error();
  if (Now == State::Recorded && RecordedOn != &Stream)
    if (Error Err = Stream.waitFor(*Current.load()->Point))
      return Err;
  return true;
}

Expected<Event::DeviceMarker &> Event::findMarker(Device &Dev) {
  if (DeviceMarker *Last = Current; Last && Last->Dev == &Dev)
    return *Last;
  std::lock_guard Lock(Mutex);
  for (DeviceMarker &Known : Markers)
    if (Known.Dev == &Dev)
      return Known;
  DeviceMarker New{&Dev};
  if (Error Err = Dev.Hardware.createMarker(Timed).moveInto(New.Point))
    return Err;
  return Markers.emplace_front(std::move(New));
}

Error Event::record(Device &Dev, backend::Stream &Stream,
                    function_ref<Error()> Submit, Waiters &Woken) {
  Expected<DeviceMarker &> Own = findMarker(Dev);
  if (!Own)
    return Own.takeError();
  // Without the lock, as the command may block, or ask for this event's times.
  if (Error Err = Stream.record(*Own->Point, Submit))
    return Err;
  std::lock_guard Lock(Mutex);
  Current.store(&*Own, std::memory_order_release);
  RecordedOn = &Stream;
  wake(State::Recorded, Woken);
  return Error::success();
}

void Event::signal(const Failure &Outcome, Waiters &Woken) {
  std::lock_guard Lock(Mutex);
  Failed = Outcome;
  wake(State::Signalled, Woken);
}

void Event::wake(State New, Waiters &Woken) {
  Now = New;
  Woken.append(Held);
  Held.clear();
  Changed.notify_all();
}

void Event::clear() {
  std::lock_guard Lock(Mutex);
  Now = State::Clear;
  if (Failed)
    Failed = {};
}

Expected<bool> Event::readTimes(DeviceMarker &From,
                                ze_kernel_timestamp_result_t &Out) {
  Expected<std::optional<backend::Span>> Took = From.Point->span();
  if (!Took)
    return Took.takeError();
  if (!*Took)
    return false;
  TickCounter &Clock = From.Dev->KernelClock;
  Out.global =
      Out.context = {Clock.read((*Took)->Start), Clock.read((*Took)->End)};
  return true;
}

Expected<ze_kernel_timestamp_result_t> Event::times() {
  if (CounterBased)
    return latest()->times();
  ze_kernel_timestamp_result_t Times{};
  std::unique_lock Lock(Mutex);
  if (Now != State::Recorded)
    return Times;
  DeviceMarker &From = *Current;
  Lock.unlock();
  if (Error Err = From.Point->wait())
    return Err;
  if (Error Err = readTimes(From, Times).takeError())
    return Err;
  return Times;
}

Expected<bool> Event::pollTimes(ze_kernel_timestamp_result_t &Out) {
  // A traced program asks this of every command.
  if (!CounterBased && !isStrict())
    if (std::unique_lock Lock(Mutex); Now == State::Recorded && !Failed) {
      DeviceMarker &From = *Current;
      Lock.unlock();
      return From.Dev->watch(readTimes(From, Out));
    }
  Expected<bool> Done = hostWait(Deadline(0));
  if (Done && *Done)
    if (Error Err = times().moveInto(Out))
      return Err;
  return Done;
}

void Event::close() {
  Pool->freeSlot(Index);
  // Nothing can signal this now, and its waiters and it refer to each other.
  Waiters Stuck;
  std::lock_guard Lock(Mutex);
  if (Now == State::Clear)
    Stuck.swap(Held);
}

ze_result_t zeEventPoolCreate(ze_context_handle_t Owner,
                              const ze_event_pool_desc_t *Desc, uint32_t Count,
                              ze_device_handle_t *Devices,
                              ze_event_pool_handle_t *Out) {
  return enter(__func__, {Owner, Desc, Out}, [&] {
    if (Error Err = checkHandles(Count, Devices))
      return Err;
    if (Desc->flags & ZE_EVENT_POOL_FLAG_IPC)
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "events cannot be shared between processes");
    if (Error Err =
            checkFlags(Desc->flags, ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
                                        ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP))
      return Err;
    if (!Desc->count)
      return makeError(ZE_RESULT_ERROR_INVALID_SIZE, "the pool has no slots");
    auto *Counter = findExtension<ze_event_pool_counter_based_exp_desc_t>(
        Desc->pNext, ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
    if (Counter) {
      if (Error Err = requireAPI(8))
        return Err;
      // They say which kinds of list will use it, and all can.
      if (Error Err = checkFlags(Counter->flags, 0x3))
        return Err;
      unwrap(Owner).HasCounterEvents = true;
    }
    return (new EventPool(unwrap(Owner), *Desc, Counter))->publish(Out);
  });
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeEventCreate(ze_event_pool_handle_t Pool,
                          const ze_event_desc_t *Desc, ze_event_handle_t *Out) {
  return enter(__func__, {Pool, Desc, Out}, [&] {
    if (Error Err = checkFlags(Desc->signal | Desc->wait,
                               ZE_EVENT_SCOPE_FLAG_SUBDEVICE |
                                   ZE_EVENT_SCOPE_FLAG_DEVICE |
                                   ZE_EVENT_SCOPE_FLAG_HOST))
      return Err;
    if (Error Err = unwrap(Pool).takeSlot(Desc->index))
      return Err;
    auto *New = new Event(unwrap(Pool), *Desc);
    if (New->CounterBased) {
      Ref<Event> Complete = New->takeSpare();
      cantFail(Complete->hostSignal());
      New->moveTo(std::move(Complete));
    }
    return New->publish(Out);
  });
}

ze_result_t zeEventDestroy(ze_event_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeEventHostSignal(ze_event_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).hostSignal(); });
}

ze_result_t zeEventHostReset(ze_event_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).hostReset(); });
}

static Expected<bool> waitForEvent(Event &Subject, uint64_t Timeout) {
  if (isStrict())
    if (Error Err = strict::checkHostWait(Subject))
      return Err;
  return Subject.hostWait(Deadline(Timeout));
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t Handle, uint64_t Timeout) {
  return enter(__func__, {Handle},
               [&] { return waitForEvent(unwrap(Handle), Timeout); });
}

ze_result_t zeEventQueryStatus(ze_event_handle_t Handle) {
  return enter(__func__, {Handle},
               [&] { return waitForEvent(unwrap(Handle), 0); });
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t Handle,
                                        ze_kernel_timestamp_result_t *Out) {
  return enter(__func__, {Handle, Out}, [&]() -> Expected<bool> {
    Event &Subject = unwrap(Handle);
    if (!Subject.Timed)
      return makeError(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                       "the event's pool lacks the timestamp flag");
    return Subject.pollTimes(*Out);
  });
}
