//===- Runtime.h - Libraries, device numbers and policy ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_RUNTIME_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_RUNTIME_H

#include "Device.h"

#include "llvm/ADT/StringSet.h"

namespace omptarget {

/// There is one, which is never destroyed: exit handlers may still offload.
/// Thread-safe.
class Runtime {
public:
  static Runtime &get();

  void add(const BinaryDescriptor &Registered);
  void remove(const BinaryDescriptor &Registered);
  /// Numbers every device, whether or not an image suits it.
  void numberAll();

  /// Also the number of the initial device.
  int getNumDevices() const { return NumDevices; }
  /// \p Number is below getNumDevices(). The device may not be prepared.
  Device &getDevice(int Number) const { return *Devices[Number]; }

  /// The prepared device, or null for the host.
  Expected<Device *> find(int64_t Number);
  /// The same for a construct, which cannot return an error.
  Device *select(int64_t Number, const CallSite &Where);

  /// Says once that the host stands in, or ends the program if it may not.
  void fallBack(const Twine &Why, const Twine &What = "target regions run");

private:
  Runtime();
  void checkLocksAfterFork();
  void startDrivers();
  void number(OffloadDevice &Target);
  std::string explainNoDevice();

  /// Has room for all from the start, so that it is read without the mutex.
  std::array<std::unique_ptr<Device>, 1024> Devices;
  std::atomic<int> NumDevices = 0;
  std::once_flag ExplainedNoDevice;
  /// Set in a forked child if another thread of the parent held a lock.
  bool HasLostLock = false;

  /// Guards the rest, and additions to the devices.
  std::mutex Mutex;
  /// The host comes last. Empty if offloading is disabled.
  std::vector<std::unique_ptr<OffloadDevice>> Targets;
  bool DriversStarted = false;
  std::vector<std::shared_ptr<Library>> Libraries;
  llvm::StringSet<> Warnings;
};

} // namespace omptarget

#endif
