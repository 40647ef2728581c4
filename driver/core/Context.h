//===- Context.h - Contexts -------------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_CONTEXT_H
#define ZEP_CORE_CONTEXT_H

#include "Engine.h"

#include "llvm/ADT/DenseMap.h"

namespace zep {

/// A set of devices. It owns the allocations and the engines that are made for
/// them. Thread-safe.
class Context : public Object {
public:
  /// Makes a context, and gives the client its handle.
  static Error create(std::vector<Device *> Devices, ze_context_handle_t *Out);

  /// Returns the contexts that have a handle.
  static std::vector<Ref<Context>> all();

  /// Refuses a device that is not one of Devices.
  Error checkMember(const Device &Dev) const;

  void addEngine(const std::shared_ptr<Engine> &New);
  /// Waits for the running commands of \p Old, and forgets the engine.
  void removeEngine(Engine &Old);
  std::vector<std::shared_ptr<Engine>> engines();

  /// Returns the allocation that has a byte at \p Address, which must be one of
  /// this context.
  Expected<Allocation> findAllocation(const void *Address) const;
  /// Frees \p Old at the client's request. With \p Blocking, first waits for
  /// the commands that may use it.
  Error free(const Allocation &Old, bool Blocking);
  /// Gives \p Old back to the back end. The leak report still counts it.
  Error release(const Allocation &Old);

  const std::vector<Device *> Devices;
  /// Set once the context has a pool of counter-based events. Until then, no
  /// command has to be searched for such events.
  std::atomic<bool> HasCounterEvents = false;

private:
  explicit Context(std::vector<Device *> Devices)
      : Object(ObjectKind::Context), Devices(std::move(Devices)) {}

  void close() override;

  offload::BlockingMutex Mutex;
  llvm::DenseMap<Engine *, std::shared_ptr<Engine>> Engines GUARDED_BY(Mutex);
};

} // namespace zep

#endif
