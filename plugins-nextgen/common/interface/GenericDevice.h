//===- GenericDevice.h - The core of a device -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// GenericDeviceTy holds what every device has and does. Each further job is a
// part: an object of the plugin with a small interface of its own. A device
// that lacks an optional part leaves its pointer null.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_GENERICDEVICE_H
#define OFFLOAD_GENERICDEVICE_H

#include "AllocationMap.h"
#include "DeviceLoss.h"
#include "DeviceMask.h"
#include "DeviceParts.h"
#include "InfoTree.h"

#include <memory>
#include <vector>

namespace offload {

// These parts belong to later layers. This layer only hands them out.
class DeviceQueues;   // queue/DeviceQueues.h
class DeviceMemoryTy; // memory/DeviceMemory.h
class TextureMakerTy; // memory/Texture.h
class MemorySharerTy; // ipc/IpcExchange.h

/// The bounds that a launch is checked against.
struct LaunchLimits {
  uint32_t GroupSize;
  ol_dimensions_t GroupSizePerDimension;
  ol_dimensions_t GroupsPerDimension;
  uint64_t LocalMemory;
};

/// A device is owned by its plugin, and outlives its queues, programs and
/// memory. Thread-safe.
class GenericDeviceTy {
public:
  virtual ~GenericDeviceTy();

  /// The device's handle in the API. It is null until the device is listed.
  ol_device_handle_t getHandle() const { return Handle; }
  void setHandle(ol_device_handle_t Name) { Handle = Name; }

  //===-- Facts -----------------------------------------------------------===//

  virtual ol_device_type_t getType() const = 0;
  bool isHost() const { return getType() == OL_DEVICE_TYPE_HOST; }
  StringRef getName() const;
  const InfoTree &getInfo() const { return Info; }
  /// The member Parent is not filled in, because it is a handle of the API.
  const olx_device_properties_t &getFacts() const { return Facts; }
  const LaunchLimits &getLimits() const { return Limits; }
  /// Needs OLX_FEATURE_FREE_MEMORY.
  virtual Expected<uint64_t> getFreeMemory() = 0;

  bool supports(olx_feature_t Feature) const;
  /// Unless the device has \p Feature, fails with "'<name>' has no <What>".
  Error require(olx_feature_t Feature, StringRef What) const;
  /// Fails once the device is lost.
  Error checkAlive() const { return Loss ? Loss->check() : Error::success(); }
  /// Returns how many objects of one kind use the device.
  size_t countUses(DeviceUse::Kind What) const { return Uses[What]; }

  //===-- Parts -----------------------------------------------------------===//

  /// The map is the same for all devices.
  AllocationMap &getAllocations() const { return Allocations; }
  DeviceQueues &getQueues() const { return *Parts.Queues; }
  DeviceMemoryTy &getMemory() const { return *Parts.Memory; }
  /// Reading the clock needs OLX_FEATURE_TIMING.
  ClockTy &getClock() const { return *Parts.Clock; }

  // Each of these fails with a message for the user if the part is missing.
  Expected<NativeAccessTy &> getNativeAccess() const;
  Expected<LinkerTy &> getLinker() const;
  Expected<TextureMakerTy &> getTextureMaker() const;
  Expected<MemorySharerTy &> getMemorySharer() const;

  //===-- Other devices ---------------------------------------------------===//

  using DeviceList = std::vector<std::unique_ptr<GenericDeviceTy>>;

  /// Returns null unless this is a sub-device.
  GenericDeviceTy *getParent() const { return Parent; }
  /// Creates the sub-devices on first use.
  Expected<const DeviceList &> getSubDevices();
  /// Visits this device and the sub-devices that have been created.
  void forEachInTree(llvm::function_ref<void(GenericDeviceTy &)> Visit);
  /// Returns what this device's kernels could do with \p Peer's device memory.
  virtual Expected<olx_peer_access_t> getPeerAccess(GenericDeviceTy &Peer) = 0;
  /// Needs a \p Peer for which getPeerAccess() reports some access.
  virtual Error enablePeerAccess(GenericDeviceTy &Peer) = 0;
  /// Returns the set that holds only this device.
  DeviceMask getMask() const { return Mask; }
  /// Returns the devices whose commands may use this device's device memory:
  /// itself, its sub-devices, the peers with access, and the devices on whose
  /// queues a copy or fill has ever named that memory.
  DeviceMask getMemoryUsers() const { return MemoryUsers; }
  /// Call this before the first such command is queued.
  void addMemoryUsers(DeviceMask Devices) {
    if (Devices & ~MemoryUsers)
      MemoryUsers |= Devices;
  }
  /// Whether this device's streams can copy to and from the device memory of
  /// \p Other or, with \p Managed, its managed memory.
  virtual bool canAccess(GenericDeviceTy &Other, bool Managed) = 0;
  /// Whether the streams can copy host memory that another device allocated.
  virtual bool canUseHostMemoryOf(const GenericDeviceTy &) const {
    return true;
  }

  //===-- Streams and programs --------------------------------------------===//

  /// A stream \p ForCopies may be unable to run other commands.
  virtual Expected<std::unique_ptr<StreamTy>> createStream(bool ForCopies) = 0;
  /// Prepares recorded commands to run as one. A null result means that they
  /// must be replayed one by one.
  virtual Expected<std::unique_ptr<BatchTy>>
  createBatch(const BatchTy::Source &) {
    return nullptr;
  }

  /// Loads the first binary in \p Bytes that works on this device, and runs its
  /// constructors.
  Expected<std::shared_ptr<GenericProgramTy>>
  loadProgram(StringRef Bytes, const ProgramOptions &Options);
  /// Whether \p Bytes holds a well-formed binary in a format that this device
  /// takes. Nothing is built.
  bool isValidBinary(StringRef Bytes);

protected:
  /// Objects that stand for the same hardware may share a \p Mask.
  explicit GenericDeviceTy(AllocationMap &Allocations,
                           DeviceMask Mask = makeDeviceMask());

  /// Answers for the features that do not follow from the optional parts.
  virtual bool hasFeature(olx_feature_t Feature) const = 0;
  virtual Error checkBinary(const Binary &Code) = 0;
  /// Checks \p Code and loads it. Its bytes do not outlive the call.
  virtual Expected<std::shared_ptr<GenericProgramTy>>
  loadBinary(const Binary &Code, const ProgramOptions &Options) = 0;
  virtual Expected<DeviceList> createSubDevices() { return DeviceList(); }

  /// Adds the nodes that follow from Limits to Info.
  void addLimitsToInfo();

  // The subclass's constructor fills in these members.

  /// The subclass owns the parts. The first three are required.
  struct {
    DeviceQueues *Queues;
    DeviceMemoryTy *Memory;
    ClockTy *Clock;
    NativeAccessTy *Native;
    LinkerTy *Linker;
    TextureMakerTy *Textures;
    MemorySharerTy *Sharer;
  } Parts{};
  InfoTree Info;
  olx_device_properties_t Facts{sizeof(Facts)};
  LaunchLimits Limits{};
  /// Null if the device cannot be lost.
  const DeviceLoss *Loss = nullptr;

private:
  friend class DeviceUse;

  AllocationMap &Allocations;
  const DeviceMask Mask;
  std::atomic<DeviceMask> MemoryUsers = Mask;
  ol_device_handle_t Handle = nullptr;
  std::atomic<size_t> Uses[DeviceUse::NumKinds] = {};
  GenericDeviceTy *Parent = nullptr;
  BlockingMutex SubDevicesMutex;
  /// The list does not change once it is set.
  std::optional<DeviceList> SubDevices GUARDED_BY(SubDevicesMutex);
};

} // namespace offload

#endif
