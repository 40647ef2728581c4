//===- L0Event.h - Events, pooled -------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0EVENT_H
#define OFFLOAD_L0EVENT_H

#include "Fifo.h"
#include "L0Wait.h"
#include "Stream.h"

#include <mutex>

namespace offload {

class L0EventPool;

/// An event that signals once. It returns to its pool when its last owner lets
/// go, which must be after the device is done with it.
class L0Event final : public SignalTy {
public:
  L0Event(L0EventPool &Pool, ze_event_handle_t Handle)
      : Pool(Pool), Handle(Handle) {}
  L0Event(const L0Event &) = delete;
  ~L0Event() override;

  ze_event_handle_t get() const { return Handle; }
  void *getNative() const override { return Handle; }
  Expected<bool> poll(bool Block) override;
  /// For one of a pool with timestamps. Nothing until it is signalled.
  Expected<std::optional<ze_kernel_timestamp_result_t>> readStamp();
  /// Lets the driver see that it is signalled, if it is.
  void acknowledge();
  /// For its only owner, to use it again.
  Error reset();

private:
  L0EventPool &Pool;
  const ze_event_handle_t Handle;
  std::atomic<bool> SeenSignalled = false;
};

/// Hands out host-visible events for one device. Thread-safe.
class L0EventPool {
public:
  L0EventPool(L0Context &Context, ze_device_handle_t Device,
              ze_event_pool_flags_t Flags = 0)
      : Context(Context), Device(Device), Flags(Flags),
        Waiter(Context, Device) {}

  Expected<std::shared_ptr<L0Event>> acquire();
  L0Waiter &getWaiter() { return Waiter; }

private:
  friend class L0Event;
  Expected<ze_event_handle_t> createEvent();

  L0Context &Context;
  ze_device_handle_t Device;
  ze_event_pool_flags_t Flags;
  L0Waiter Waiter;
  std::mutex Mutex;
  /// Before the events, which must be destroyed first.
  std::vector<L0Handle<ze_event_pool_handle_t>> Pools;
  std::vector<L0Handle<ze_event_handle_t>> Events;
  /// These still need their reset.
  std::vector<ze_event_handle_t> Returned;
};

/// The events that one list has had, which it uses again without a lock or an
/// allocation. Not thread-safe.
///
/// In Intel's driver, an event points to the list that signals it until the
/// host has seen or reset it, and that writes to the list. So an event leaves
/// the ring only when it has been seen.
class L0EventRing {
public:
  explicit L0EventRing(L0EventPool &Pool) : Pool(&Pool) {}

  Expected<std::shared_ptr<L0Event>> acquire();
  /// Call this when the list is idle, before it is destroyed.
  void detach();

private:
  L0EventPool *Pool;
  Fifo<std::shared_ptr<L0Event>> Events;
};

} // namespace offload

#endif
