//===- Runtime.h - The state between olInit and olShutDown ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RUNTIME_H
#define OFFLOAD_RUNTIME_H

#include "MemoryManager.h"
#include "Objects.h"

namespace offload {

/// Nothing destroys it at exit, so that static destructors may still call the
/// API. Thread-safe.
class Runtime {
public:
  /// Null unless the library is initialised.
  static Runtime *get() { return Instance.load(std::memory_order_acquire); }
  static Error retain();
  /// The last call waits for all queued work and frees everything.
  static Error release();

  MemoryManager &getMemory() { return Memory; }
  /// These two look for the devices on first use.
  ArrayRef<ol_device_handle_t> getDevices();
  ArrayRef<std::unique_ptr<GenericPluginTy>> getPlugins();

private:
  ~Runtime();
  void discover();

  static inline std::atomic<Runtime *> Instance = nullptr;

  MemoryManager Memory;
  std::vector<std::unique_ptr<GenericPluginTy>> Plugins;
  std::once_flag Discovered;
  std::vector<ol_device_handle_t> Devices;
};

Error makeUninitializedError();

} // namespace offload

#endif
