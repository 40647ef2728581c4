//===- Runtime.h - Libraries, device numbers and policy ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_RUNTIME_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_RUNTIME_H

#include "Device.h"

#include "llvm/ADT/StringSet.h"

namespace omptarget {

/// The registered libraries and the numbered devices of the process. The one
/// instance is never destroyed, because exit handlers may still offload.
/// Thread-safe.
///
/// Registration only notes a library. The next call that needs a device admits
/// it: that starts the drivers if the library has an image for them, and
/// numbers the devices that can run it. So a program that never offloads starts
/// no driver, and a child that is forked before the first use can start its
/// own.
class Runtime {
public:
  [[gnu::always_inline]] static Runtime &get() {
    static Runtime &Instance = *new Runtime;
    return Instance;
  }

  /// \p Registered must stay valid until remove().
  void add(const BinaryDescriptor &Registered) EXCLUDES(Mutex);
  void remove(const BinaryDescriptor &Registered) EXCLUDES(Mutex);
  /// Numbers every device, whether or not an image suits it.
  void numberAll() EXCLUDES(Mutex);

  /// Returns the number of devices, which is also the host's device number.
  int getNumDevices() EXCLUDES(Mutex) {
    if (HasPending.load(std::memory_order_acquire)) [[unlikely]]
      admitPending();
    return NumDevices;
  }
  /// Returns a device, whose images may not be loaded yet.
  Device &getDevice(int Number) const {
    assert(Number >= 0 && Number < NumDevices &&
           "the device has been numbered");
    return *Devices[Number];
  }

  /// Returns the device with its images loaded, or null for the host.
  Expected<Device *> find(int64_t Number);
  /// Like find(), for a construct. An error ends the program, since a construct
  /// cannot return one.
  Device *select(int64_t Number, const CallSite &Where);

  /// Warns once for each reason that the host runs code in place of a device.
  /// If offloading is mandatory, ends the program instead.
  void fallBack(const Twine &Why, const Twine &What = "target regions run")
      EXCLUDES(Mutex);

private:
  Runtime();
  void checkLocksAfterFork();
  void admitPending() EXCLUDES(Mutex);
  void startDrivers() EXCLUDES(StartMutex, Mutex);
  void runDestructorsEarly();
  bool isNumbered(const OffloadDevice &Target) const;
  void number(OffloadDevice &Target) REQUIRES(Mutex);
  std::string explainNoDevice() EXCLUDES(Mutex);

  /// Null if offloading is disabled.
  std::unique_ptr<OffloadDevice> Host;
  /// The array never moves, so the first `NumDevices` are read without a lock.
  /// `Mutex` is held to add one.
  std::array<std::unique_ptr<Device>, 1024> Devices;
  std::atomic<int> NumDevices = 0;
  std::atomic<bool> HasPending = false;
  std::once_flag ExplainedNoDevice;
  /// Set in a forked child if another thread of the parent held a lock.
  bool HasLostLock = false;

  /// Held while the drivers start.
  BlockingMutex StartMutex ACQUIRED_BEFORE(Mutex);
  std::atomic<bool> DriversStarted = false;

  BlockingMutex Mutex;
  /// The devices that the drivers offer.
  std::vector<std::unique_ptr<OffloadDevice>> DriverDevices GUARDED_BY(Mutex);
  /// Those devices and then the host, in the order in which they get numbers.
  SmallVector<OffloadDevice *> Targets GUARDED_BY(Mutex);
  /// The libraries that are registered, but not admitted yet.
  std::vector<const BinaryDescriptor *> Pending GUARDED_BY(Mutex);
  std::vector<std::shared_ptr<Library>> Libraries GUARDED_BY(Mutex);
  bool HasRemovedLibrary GUARDED_BY(Mutex) = false;
  /// The reasons that fallBack() has given.
  llvm::StringSet<> Warnings GUARDED_BY(Mutex);
};

} // namespace omptarget

#endif
