//===- Adapter.h - The adapter and its platforms ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_ADAPTER_H
#define OFFLOAD_ADAPTERS_UR_ADAPTER_H

#include "Device.h"

namespace adapter {

/// The devices of one driver. It lasts until the adapter's last release.
class Platform : public Handle {
public:
  std::vector<std::unique_ptr<Device>> Devices;
};

/// The adapter keeps liboffload initialised from the first listing of platforms
/// until the adapter's last release. There is one instance, which is never
/// destroyed. Thread-safe.
class Adapter : public Handle {
public:
  static Adapter &get();

  void Retain();
  void Release();
  uint32_t UseCount();

  Expected<SmallVector<Platform *>> getPlatforms();
  /// Returns the first device or sub-device whose native handles satisfy \p
  /// Matches, or null.
  Expected<Device *>
  findDevice(llvm::function_ref<bool(const olx_native_device_t &)> Matches);

  /// liboffload's host device. Null until the platforms are listed, and then
  /// constant while any context exists.
  ol_device_handle_t Host = nullptr;

private:
  Error discover() REQUIRES(Mutex);

  BlockingMutex Mutex;
  uint32_t Users GUARDED_BY(Mutex) = 0;
  std::vector<std::unique_ptr<Platform>> Platforms GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
