//===- Event.cpp - Events and their pools ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Event.h"

#include "Arguments.h"
#include "Hooks.h"

using namespace llvm;
using namespace zep;

Expected<Ref<Event>> Event::create(EventPool &Pool,
                                   const ze_event_desc_t &Desc) {
  if (Desc.index >= Pool.Size)
    return violation("E4", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "there is no slot " + Twine(Desc.index) +
                         " in a pool of " + Twine(Pool.Size));
  if (Hooks *Active = hooks())
    if (Error Err = Active->takeEventSlot(Pool, Desc.index))
      return Err;
  Ref<Event> New(new Event(Pool, Desc));
  if (New->CounterBased) {
    // A counter-based event counts as signalled until its first use.
    New->Spare = std::make_shared<SpareSlot>();
    Ref<Event> Complete = New->makeNext();
    cantFail(Complete->hostSignal());
    New->setLatest(std::move(Complete));
  }
  return New;
}

static Error refuseCounterEvent() {
  return violation("E3", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                   "the host cannot signal or reset a counter-based event");
}

Error Event::hostSignal() {
  if (CounterBased)
    return refuseCounterEvent();
  if (Hooks *Active = hooks())
    return Active->signalEvent(*this);
  Waiters Woken;
  signal({}, Woken);
  resumeAll(Woken);
  return Error::success();
}

Error Event::hostReset() {
  if (CounterBased)
    return refuseCounterEvent();
  if (Hooks *Active = hooks())
    return Active->resetEvent(*this);
  clear();
  return Error::success();
}

Expected<bool> Event::hostWait(Deadline Limit) {
  if (CounterBased)
    return latest()->hostWait(Limit);
  if (Hooks *Active = hooks())
    return Active->waitForEvent(*this, Limit);
  offload::ScopedLock Lock(Mutex);
  while (Now == State::Clear)
    if (!Changed.sleep(Mutex, Limit))
      return false;
  if (Failed)
    return Failed.error();
  if (Now == State::Signalled)
    return true;
  DeviceMarker &End = *Current;
  Lock.unlock();
  return End.Dev->noteLoss(Limit.await(*End.Point));
}

Expected<bool> Event::makeStreamWait(backend::Stream &Stream, Engine &Waiter) {
  assert(!CounterBased && "engines see only ordinary events");
  offload::ScopedLock Lock(Mutex);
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
  offload::ScopedLock Lock(Mutex);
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
  assert(!CounterBased && "engines see only ordinary events");
  Expected<DeviceMarker &> Own = findMarker(Dev);
  if (!Own)
    return Own.takeError();
  // The mutex is not held here, because the command may block, or may ask for
  // this event's times.
  if (Error Err = Stream.record(*Own->Point, Submit))
    return Err;
  offload::ScopedLock Lock(Mutex);
  Current.store(&*Own, std::memory_order_release);
  RecordedOn = &Stream;
  wake(State::Recorded, Woken);
  return Error::success();
}

void Event::signal(const StickyError &Outcome, Waiters &Woken) {
  offload::ScopedLock Lock(Mutex);
  Failed = Outcome;
  wake(State::Signalled, Woken);
}

void Event::wake(State New, Waiters &Woken) {
  assert(New != State::Clear && "waiters stay held while the event is clear");
  Now = New;
  Woken.append(Held);
  Held.clear();
  Changed.notifyAll();
}

void Event::clear() {
  offload::ScopedLock Lock(Mutex);
  Now = State::Clear;
  Failed.clear();
}

Expected<bool> Event::readTimes(DeviceMarker &From,
                                ze_kernel_timestamp_result_t &Out) {
  Expected<std::optional<backend::Span>> Took = From.Point->span();
  if (!Took)
    return Took.takeError();
  if (!*Took)
    return false;
  Out.global =
      Out.context = {From.Dev->toTicks(DeviceClock::Kernel, (*Took)->Start),
                     From.Dev->toTicks(DeviceClock::Kernel, (*Took)->End)};
  return true;
}

Expected<ze_kernel_timestamp_result_t> Event::times() {
  if (CounterBased)
    return latest()->times();
  ze_kernel_timestamp_result_t Times{};
  offload::ScopedLock Lock(Mutex);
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
  // A traced program asks this for every command, so the usual case makes only
  // one call to the back end.
  if (!CounterBased && !hooks()) {
    offload::ScopedLock Lock(Mutex);
    if (Now == State::Recorded && !Failed) {
      DeviceMarker &From = *Current;
      Lock.unlock();
      return From.Dev->noteLoss(readTimes(From, Out));
    }
  }
  Expected<bool> Done = hostWait(Deadline(0));
  if (Done && *Done)
    if (Error Err = times().moveInto(Out))
      return Err;
  return Done;
}

Ref<Event> Event::latest() {
  assert(CounterBased && "only a counter-based event stands for another");
  offload::ScopedLock Lock(Mutex);
  return Latest;
}

Ref<Event> Event::makeNext() {
  assert(CounterBased && "only a counter-based event stands for another");
  Ref<Event> Next(Spare->Idle.exchange(nullptr));
  if (Next)
    cantFail(Next->hostReset(), "no command refers to a spare event");
  else
    Next = new Event(Owner, Timed);
  Next->Spare = Spare;
  return Next;
}

void Event::dispose() {
  if (CounterBased || !Spare)
    return Object::dispose();
  // The slot will own this event, so the event must stop owning the slot.
  std::shared_ptr<SpareSlot> Home = std::move(Spare);
  delete Home->Idle.exchange(this);
}

void Event::setLatest(Ref<Event> Next) {
  assert(Next->Spare == Spare && "the event is from makeNext");
  offload::ScopedLock Lock(Mutex);
  // The parameter takes the old event, which is then destroyed after the
  // unlock.
  Latest.swap(Next);
}

void Event::close() {
  // Nothing can signal the event any more. Each engine that waits for it holds
  // a reference to it, so keeping those engines would leak both.
  Waiters Stuck;
  offload::ScopedLock Lock(Mutex);
  if (Now == State::Clear)
    Stuck.swap(Held);
}
