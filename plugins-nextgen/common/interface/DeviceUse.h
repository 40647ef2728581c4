//===- DeviceUse.h - What keeps a device in use -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICEUSE_H
#define OFFLOAD_DEVICEUSE_H

#include <atomic>
#include <cstddef>

namespace offload {

class GenericDeviceTy;

/// While one lives, its device cannot be released. An object that has a driver
/// handle, or refers to its device, has one as its first member.
class DeviceUse {
public:
  enum Kind { Queue, Event, Program, Recording, Image, Memory, NumKinds };

  DeviceUse(GenericDeviceTy &Device, Kind What);
  DeviceUse(const DeviceUse &) = delete;
  ~DeviceUse() { --Count; }

private:
  std::atomic<size_t> &Count;
};

} // namespace offload

#endif
