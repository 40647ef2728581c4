//===- Adapter.h - The adapter and its platforms ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_ADAPTER_H
#define OFFLOAD_ADAPTERS_UR_ADAPTER_H

#include "Device.h"

#include <mutex>

namespace adapter {

/// The devices of one driver. It lasts until the adapter's last release.
class Platform : public Handle {
public:
  std::vector<std::unique_ptr<Device>> Devices;
};

/// Keeps liboffload started from the first listing of platforms until its last
/// release. There is one, which is never destroyed. Thread-safe.
class Adapter : public Handle {
public:
  static Adapter &get();

  void Retain();
  void Release();
  uint32_t UseCount();

  Expected<SmallVector<Platform *>> getPlatforms();
  /// The first device or sub-device whose handles \p Matches takes, or null.
  Expected<Device *>
  findDevice(llvm::function_ref<bool(const olx_native_device_t &)> Matches);

  /// Null until the platforms are listed.
  ol_device_handle_t Host = nullptr;

private:
  Error discover();

  std::mutex Mutex;
  uint32_t Users = 0;
  std::vector<std::unique_ptr<Platform>> Platforms;
};

} // namespace adapter

#endif
