//===- Device.h - A back end's device, as the profile shows it --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_DEVICE_H
#define ZEP_CORE_DEVICE_H

#include "Backend.h"
#include "Object.h"
#include "TickCounter.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <mutex>

namespace zep {

/// Where a device is among the cards, whatever the hierarchy and the mask.
struct Placement {
  uint32_t Card = 0;
  std::optional<uint32_t> Tile; ///< None for a card that has sub-devices.
  uint32_t Tiles = 1;
};

/// Owned by the driver. Thread-safe.
class Device : public Object {
public:
  Device(backend::Device &Hardware, const Placement &Place);

  ze_device_handle_t handle() {
    return reinterpret_cast<ze_device_handle_t>(static_cast<Object *>(this));
  }

  bool canAccess(Device &Peer);

  /// Whether \p Other is this or one of its sub-devices.
  bool contains(const Device &Other) const {
    return &Other == this || Other.Root == this;
  }

  /// The global clock.
  Expected<uint64_t> timestamp();

  /// Whether kernels and fills may use memory that the driver never saw.
  bool reachesSystemMemory() const {
    return (Facts.UsesHostMemory || Facts.ReachesPageableMemory) &&
           !isStrict() && !settings().Shape->Imitation;
  }

  /// Checks that a group has the queue \p Queue, and returns the group.
  static Expected<const QueueGroup &> findGroup(uint32_t Ordinal,
                                                uint32_t Queue = 0);

  /// Counts \p Size bytes against the device's memory, if they fit. A card has
  /// its tiles' memory, and takes an equal part from each.
  Error reserve(uint64_t Size);
  void unreserve(uint64_t Size);
  Expected<uint64_t> freeMemory();

  /// Runs the driver's own commands to their end, apart from the client's.
  Error runNow(llvm::function_ref<Error(backend::Stream &)> Submit);

  /// Passes on the outcome of a wait, and remembers if the device was lost.
  Expected<bool> watch(Expected<bool> Outcome);
  Error status() const;

  backend::Device &Hardware;
  const Placement Place;
  /// What this imitates, as far as the profile says.
  const ImitatedCards *const Imitated;
  const PartFacts *const Part;
  /// The hardware's facts, with the limits of the profile and of strict mode.
  const backend::DeviceFacts Facts;
  const uint64_t MaxAllocation;
  const bool FP64;
  const TimerFacts Timer;
  TickCounter KernelClock;

  // Set when the driver starts.
  uint32_t Index = 0;
  Device *Root = nullptr;
  std::vector<Device *> SubDevices;

private:
  TickCounter GlobalClock;
  std::atomic<uint64_t> Reserved = 0;
  std::atomic<bool> Lost = false;
  std::mutex OwnStreamMutex;
  std::unique_ptr<backend::Stream> OwnStream;
};

} // namespace zep

#endif
