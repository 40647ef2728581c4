//===- Recording.h - Commands that are kept to run again --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RECORDING_H
#define OFFLOAD_RECORDING_H

#include "DeviceUse.h"
#include "GenericProgram.h"
#include "Stream.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/FunctionExtras.h"

namespace offload {

/// A command that owns its inputs.
using StreamCommand = llvm::unique_function<Error(StreamTy &) const>;

/// A sequence of commands that can be run many times. One queue adds the
/// commands and calls finish(). From then on the recording is thread-safe, and
/// any queue of the device may replay it.
class Recording : public Resource {
public:
  explicit Recording(GenericDeviceTy &Device) : Device(Device) {}

  GenericDeviceTy &getDevice() const { return Device; }

  void add(StreamCommand Command) { Commands.push_back(std::move(Command)); }
  /// Holds \p Object for as long as the recording lives.
  void keep(ResourceRef Object);
  /// Notes the allocation, if any, that a command reaches through \p Ptr.
  void use(const void *Ptr);
  void use(const Launch &What);
  void append(const std::shared_ptr<Recording> &Other);
  /// Gives the commands to the driver in one piece, if the driver can do that.
  Error finish();

  /// Fails if memory that a command uses has been freed.
  Error checkMemory() const;
  Error replay(StreamTy &Stream) const;

private:
  Error playEach(StreamTy &Stream) const;

  GenericDeviceTy &Device;
  DeviceUse Use{Device, DeviceUse::Recording};
  llvm::DenseMap<const Resource *, ResourceRef> Kept;
  /// The allocations that the commands use, by their first address.
  llvm::DenseMap<void *, Allocation> Memory;
  std::vector<StreamCommand> Commands;
  /// Null if the driver cannot prepare a batch. It refers to the other members,
  /// so it is destroyed first.
  std::unique_ptr<BatchTy> Batch;
};

} // namespace offload

#endif
