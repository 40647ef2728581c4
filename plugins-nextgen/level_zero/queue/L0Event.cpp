//===- L0Event.cpp - Events, pooled ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Event.h"

namespace offload {

static constexpr uint32_t EventsPerPool = 256;
static constexpr size_t MaxRingLength = 4096;

L0Event::~L0Event() {
  std::lock_guard Lock(Pool.Mutex);
  Pool.Returned.push_back(Handle);
}

Expected<bool> L0Event::poll(bool Block) {
  if (SeenSignalled)
    return true;
  Expected<bool> Signalled = Pool.Waiter.poll(Handle, Block);
  if (Signalled && *Signalled)
    SeenSignalled = true;
  return Signalled;
}

Expected<std::optional<ze_kernel_timestamp_result_t>> L0Event::readStamp() {
  ze_kernel_timestamp_result_t Stamp{};
  Expected<bool> Ready =
      checkWait(Pool.Context, "zeEventQueryKernelTimestamp",
                Pool.Context.Api.zeEventQueryKernelTimestamp(Handle, &Stamp));
  if (!Ready)
    return Ready.takeError();
  return *Ready ? std::optional(Stamp) : std::nullopt;
}

void L0Event::acknowledge() {
  auto Query = [&] {
    return L0_PROBE(Pool.Context, zeEventHostSynchronize, Handle, 0);
  };
  // A failure has nobody to go to, but would leave the event tied to its list.
  if (!SeenSignalled && !Pool.Context.Loss.hasHappened())
    if (ze_result_t Result = Query(); Result && Result != ZE_RESULT_NOT_READY)
      Query();
}

/// After a loss, an event may still point to a list that has been destroyed.
static Error resetEvent(L0Context &Context, ze_event_handle_t Event) {
  if (Error Err = Context.Loss.check())
    return Err;
  return L0_CALL(Context, zeEventHostReset, Event);
}

Error L0Event::reset() {
  SeenSignalled.store(false, std::memory_order_relaxed);
  return resetEvent(Pool.Context, Handle);
}

Expected<ze_event_handle_t> L0EventPool::createEvent() {
  if (Events.size() == Pools.size() * EventsPerPool) {
    ze_event_pool_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                              ZE_EVENT_POOL_FLAG_HOST_VISIBLE | Flags,
                              EventsPerPool};
    ze_event_pool_handle_t Pool = nullptr;
    if (Error Err = L0_CALL(Context, zeEventPoolCreate, Context.get(), &Desc, 1,
                            &Device, &Pool))
      return Err;
    Pools.emplace_back(Pool, Context.Api.zeEventPoolDestroy);
  }
  // Host scope, so that whoever sees the event also sees the data.
  ze_event_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr,
                       uint32_t(Events.size() % EventsPerPool),
                       ZE_EVENT_SCOPE_FLAG_HOST, ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_handle_t Event = nullptr;
  if (Error Err = L0_CALL(Context, zeEventCreate, Pools.back(), &Desc, &Event))
    return Err;
  Events.emplace_back(Event, Context.Api.zeEventDestroy);
  return Event;
}

Expected<std::shared_ptr<L0Event>> L0EventPool::acquire() {
  ze_event_handle_t Event = nullptr;
  std::unique_lock Lock(Mutex);
  if (Returned.empty()) {
    if (Error Err = createEvent().moveInto(Event))
      return Err;
  } else {
    Event = Returned.back();
    Returned.pop_back();
    Lock.unlock();
    if (Error Err = resetEvent(Context, Event))
      return Err;
  }
  return std::make_shared<L0Event>(*this, Event);
}

Expected<std::shared_ptr<L0Event>> L0EventRing::acquire() {
  // Events are let go of roughly in order, so only the oldest is looked at.
  // Taking a share also orders us after the owners that have let go.
  if (std::shared_ptr<L0Event> Oldest =
          Events.empty() ? nullptr : Events.front();
      Oldest.use_count() == 2) {
    Events.push(Events.pop());
    __builtin_prefetch(Events.front().get(), /*ForWriting=*/1);
    if (Error Err = Oldest->reset())
      return Err;
    return Oldest;
  }
  // One that is held for long goes back to the pool by itself.
  if (Events.size() >= MaxRingLength) {
    Expected<bool> Seen = Events.front()->poll(/*Block=*/false);
    if (!Seen)
      return Seen.takeError();
    if (*Seen)
      Events.pop();
  }
  Expected<std::shared_ptr<L0Event>> New = Pool->acquire();
  if (New)
    Events.push(*New);
  return New;
}

void L0EventRing::detach() {
  for (; !Events.empty(); Events.pop())
    Events.front()->acknowledge();
}

} // namespace offload
