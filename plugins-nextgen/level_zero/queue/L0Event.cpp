//===- L0Event.cpp - Events, pooled ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Event.h"

namespace offload {

static constexpr uint32_t EventsPerPool = 256;
static constexpr size_t MaxRingLength = 4096;

L0Event::~L0Event() { Pool.release(Handle); }

Expected<bool> L0Event::poll(bool Block) {
  if (SeenSignalled)
    return true;
  Expected<bool> Signalled = Pool.Device.getWaiter().poll(Handle, Block);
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
  // A failed query cannot be reported, and would leave the event tied to its
  // list. So it is tried once more.
  if (!SeenSignalled && !Pool.Context.Loss.hasHappened())
    if (ze_result_t Result = Query(); Result && Result != ZE_RESULT_NOT_READY)
      Query();
}

/// This fails after the loss of a device, because the event may then point to a
/// list that has been destroyed.
Error L0EventPool::reset(ze_event_handle_t Event) const {
  if (Error Err = Context.Loss.check())
    return Err;
  // A counter-based event always stands for its latest signal.
  if (CounterBased)
    return Error::success();
  return L0_CALL(Context, zeEventHostReset, Event);
}

Error L0Event::reset() {
  SeenSignalled.store(false, std::memory_order_relaxed);
  return Pool.reset(Handle);
}

Expected<ze_event_handle_t> L0EventPool::createEvent() {
  if (Events.size() == Pools.size() * EventsPerPool) {
    constexpr uint32_t ForImmediateLists = 1;
    ze_event_pool_counter_based_exp_desc_t Counting{
        ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC, nullptr,
        ForImmediateLists};
    ze_event_pool_desc_t Desc{
        ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, CounterBased ? &Counting : nullptr,
        ZE_EVENT_POOL_FLAG_HOST_VISIBLE | Flags, EventsPerPool};
    ze_event_pool_handle_t Pool = nullptr;
    ze_device_handle_t Handle = Device.get();
    if (Error Err = L0_CALL(Context, zeEventPoolCreate, Context.get(), &Desc, 1,
                            &Handle, &Pool))
      return Err;
    Pools.emplace_back(Pool, Context.Api.zeEventPoolDestroy);
  }
  // With host scope, a thread that sees the event signalled sees the data too.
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
  ScopedLock Lock(Mutex);
  if (Returned.empty()) {
    if (Error Err = createEvent().moveInto(Event))
      return Err;
  } else {
    Event = Returned.back();
    Returned.pop_back();
    Lock.unlock();
    if (Error Err = reset(Event))
      return Err;
  }
  return std::make_shared<L0Event>(*this, Event);
}

void L0EventPool::release(ze_event_handle_t Event) {
  ScopedLock Lock(Mutex);
  Returned.push_back(Event);
}

/// Holds one event of a ring, and lends it out as a shared_ptr. The slot also
/// stores that pointer's control block, so lending allocates nothing, and the
/// block's deallocation tells the slot that the last borrower has let go.
class L0EventRing::Slot {
public:
  explicit Slot(std::shared_ptr<L0Event> Event) : Event(std::move(Event)) {}

  L0Event &getEvent() const { return *Event; }
  bool isFree() const { return State.load(std::memory_order_acquire) == Free; }
  std::shared_ptr<L0Event> lend() {
    assert(isFree() && "the event still has a borrower");
    State.store(Lent, std::memory_order_relaxed);
    return {Event.get(), [](L0Event *) {}, Allocator<L0Event>{this}};
  }
  /// The ring gives the slot up. It is deleted once it is free as well.
  void abandon() {
    if (State.exchange(Abandoned) == Free)
      delete this;
  }

private:
  enum StateTy { Free, Lent, Abandoned };

  template <typename T> struct Allocator {
    using value_type = T;
    explicit Allocator(Slot *Home) : Home(Home) {}
    template <typename U> Allocator(Allocator<U> Other) : Home(Other.Home) {}
    bool operator==(const Allocator &) const = default;

    T *allocate(size_t) {
      static_assert(sizeof(T) <= sizeof(ControlBlock) &&
                    alignof(T) <= alignof(void *));
      return reinterpret_cast<T *>(Home->ControlBlock);
    }
    void deallocate(T *, size_t) {
      if (Home->State.exchange(Free) == Abandoned)
        delete Home;
    }

    Slot *Home;
  };

  const std::shared_ptr<L0Event> Event;
  std::atomic<StateTy> State = Free;
  alignas(void *) std::byte ControlBlock[5 * sizeof(void *)];
};

void L0EventRing::AbandonSlot::operator()(Slot *Own) const { Own->abandon(); }

Expected<std::shared_ptr<L0Event>> L0EventRing::acquire() {
  // Events come back roughly in order, so only the oldest is looked at.
  if (!Slots.empty() && Slots.front()->isFree()) {
    Slots.push(Slots.pop());
    __builtin_prefetch(Slots.front().get(), /*ForWriting=*/1);
    if (Error Err = Slots.back()->getEvent().reset())
      return Err;
    return Slots.back()->lend();
  }
  // An event that is held for long leaves the ring, and later joins the pool.
  if (Slots.size() >= MaxRingLength) {
    Expected<bool> Seen = Slots.front()->getEvent().poll(/*Block=*/false);
    if (!Seen)
      return Seen.takeError();
    if (*Seen)
      Slots.pop();
  }
  Expected<std::shared_ptr<L0Event>> New = Pool->acquire();
  if (!New)
    return New;
  Slots.push({new Slot(std::move(*New)), AbandonSlot()});
  return Slots.back()->lend();
}

void L0EventRing::detach() {
  for (; !Slots.empty(); Slots.pop())
    Slots.front()->getEvent().acknowledge();
}

} // namespace offload
