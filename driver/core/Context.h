//===- Context.h - Contexts -------------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_CONTEXT_H
#define ZEP_CORE_CONTEXT_H

#include "Device.h"

#include "llvm/ADT/DenseMap.h"

namespace zep {

class Engine;

/// A queue of one of a device's groups.
struct HardwareQueue {
  Device *Dev = nullptr;
  uint32_t Ordinal = 0, Index = 0;
  bool operator==(const HardwareQueue &) const = default;
};

/// Thread-safe.
class Context : public Object {
public:
  explicit Context(std::vector<Device *> Devices)
      : Object(ObjectKind::Context), Devices(std::move(Devices)) {}

  /// Those that have handles.
  static std::vector<Ref<Context>> all();

  /// Refuses a device that is not one of Devices.
  Error checkMember(const Device &Dev) const;

  /// An engine of the kind that the settings ask for. The caller closes it.
  Expected<std::shared_ptr<Engine>> openEngine(const HardwareQueue &Where);
  void closeEngine(Engine &Old);
  std::vector<std::shared_ptr<Engine>> engines();

  const std::vector<Device *> Devices;
  std::atomic<bool> HasCounterEvents = false;

private:
  void close() override;

  std::mutex Mutex;
  llvm::DenseMap<Engine *, std::shared_ptr<Engine>> Engines;
};

} // namespace zep

#endif
