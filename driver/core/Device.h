//===- Device.h - A back end's device, as the profile shows it --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_DEVICE_H
#define ZEP_CORE_DEVICE_H

#include "Backend.h"
#include "DriverSettings.h"
#include "Object.h"
#include "support/Mutex.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace zep {

/// The card and tile of a device. Neither depends on the device hierarchy or on
/// the affinity mask.
struct Placement {
  uint32_t Card = 0;
  std::optional<uint32_t> Tile; ///< Unset for a card that has sub-devices.
  uint32_t Tiles = 1;           ///< How many tiles the device spans.
};

/// The properties that a device reports to the client.
struct DeviceDescription {
  backend::DeviceFacts Facts;
  uint64_t MaxAllocation = 0;
  TimerFacts Timer;
  bool ReachesSystemMemory = false;
};

/// Level Zero has one clock for the timestamps of commands, and a global one.
enum class DeviceClock { Kernel, Global };

/// A device as the client sees it. Several may share one device of the back
/// end. The driver owns it, and never destroys it. Thread-safe.
class Device : public Object {
public:
  Device(backend::Device &Hardware, const Placement &Place);

  ze_device_handle_t handle() {
    return reinterpret_cast<ze_device_handle_t>(static_cast<Object *>(this));
  }

  /// Whether this device's commands can use the device memory of \p Peer.
  bool canAccess(Device &Peer);

  /// Whether \p Other is this device or one of its sub-devices.
  bool contains(const Device &Other) const {
    return &Other == this || Other.Root == this;
  }

  /// Reads the global clock, in ticks.
  Expected<uint64_t> timestamp();
  /// Converts a time of the back end to a timestamp of \p Clock.
  uint64_t toTicks(DeviceClock Clock, uint64_t Nanoseconds) const;
  /// Returns the mask of the valid bits in a timestamp of \p Clock.
  uint64_t validTickBits(DeviceClock Clock) const {
    return llvm::maskTrailingOnes<uint64_t>(
        Clock == DeviceClock::Kernel ? Timer.KernelBits : Timer.GlobalBits);
  }

  /// Returns the queue group \p Ordinal, if it exists and has a queue \p Queue.
  static Expected<const QueueGroup &> findGroup(uint32_t Ordinal,
                                                uint32_t Queue = 0);

  /// Counts \p Size bytes against the device's memory, if they fit. A card with
  /// sub-devices takes an equal part from each of its tiles.
  Error reserve(uint64_t Size);
  void unreserve(uint64_t Size);
  Expected<uint64_t> freeMemory();

  /// Calls \p Submit with a stream of the driver's own, and waits for that
  /// stream. The client's commands cannot hold it up.
  Error runNow(llvm::function_ref<Error(backend::Stream &)> Submit);

  /// Returns \p Outcome of a wait, and remembers if it says that the device is
  /// lost.
  Expected<bool> noteLoss(Expected<bool> Outcome);
  /// Returns an error once a wait has found the device lost.
  Error status() const;

  backend::Device &Hardware;
  const Placement Place;
  /// The cards and the Intel GPU that the profile imitates. Either may be null.
  const ImitatedCards *const Imitated;
  const PartFacts *const Part;
  /// The back end's facts, as the profile and the hooks have changed them.
  const backend::DeviceFacts Facts;
  const uint64_t MaxAllocation;
  const bool FP64;
  const TimerFacts Timer;
  /// Whether kernels and fills may use memory that the driver did not allocate.
  const bool ReachesSystemMemory;

  // These are set when the driver starts, and are constant from then on.
  uint32_t Index = 0;
  Device *Root = nullptr;
  std::vector<Device *> SubDevices;

private:
  Device(backend::Device &Hardware, const Placement &Place,
         const DeviceDescription &Description);

  std::atomic<uint64_t> Reserved = 0;
  std::atomic<bool> Lost = false;
  offload::BlockingMutex OwnStreamMutex;
  std::unique_ptr<backend::Stream> OwnStream GUARDED_BY(OwnStreamMutex);
};

} // namespace zep

#endif
