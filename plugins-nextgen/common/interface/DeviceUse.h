//===- DeviceUse.h - What keeps a device in use -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICEUSE_H
#define OFFLOAD_DEVICEUSE_H

#include <atomic>
#include <cstddef>

namespace offload {

class GenericDeviceTy;

/// Counts one use of a device, which cannot be released while it has any. An
/// object that holds a driver's handle or refers to its device has a DeviceUse
/// before those members, so that the use ends last.
class DeviceUse {
public:
  enum Kind { Queue, Event, Program, Recording, Texture, Memory, NumKinds };

  DeviceUse(GenericDeviceTy &Device, Kind What);
  DeviceUse(const DeviceUse &) = delete;
  ~DeviceUse() { --Count; }

private:
  std::atomic<size_t> &Count;
};

} // namespace offload

#endif
