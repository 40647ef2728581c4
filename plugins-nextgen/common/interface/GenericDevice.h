//===- GenericDevice.h - What every device does -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_GENERICDEVICE_H
#define OFFLOAD_GENERICDEVICE_H

#include "DeviceLoss.h"
#include "DeviceUse.h"
#include "GenericQueue.h"
#include "HostRegistry.h"
#include "InfoTree.h"
#include "offload/OffloadExtensions.h"

#include <memory>
#include <mutex>
#include <vector>

namespace offload {

struct DeviceImage;
struct LinkInput;
struct ProgramOptions;
struct SharedBlock;
class CopyPipeline;
class MemoryManager;
class MemoryPool;
class TextureMakerTy;

/// The bounds that a launch is checked against.
struct LaunchLimits {
  uint32_t GroupSize;
  ol_dimensions_t GroupSizePerDimension;
  ol_dimensions_t GroupsPerDimension;
  uint64_t LocalMemory;
};

/// Owned by its plugin, and outlives its queues, programs and memory.
/// Thread-safe.
class GenericDeviceTy {
public:
  virtual ~GenericDeviceTy();

  /// What the API calls it. Null until a user has been told of the device.
  ol_device_handle_t getHandle() const { return Handle; }
  void setHandle(ol_device_handle_t Name) { Handle = Name; }

  const InfoTree &getInfo() const { return Info; }
  /// All but Parent.
  const olx_device_properties_t &getFacts() const { return Facts; }
  const LaunchLimits &getLimits() const { return Limits; }
  MemoryManager &getMemory() const { return Memory; }
  HostRegistry &getHostRegistry() { return Registry; }
  StringRef getName() const;
  /// Fails once the device is lost.
  Error checkAlive() const { return Loss ? Loss->check() : Error::success(); }

  virtual ol_device_type_t getType() const = 0;
  bool isHost() const { return getType() == OL_DEVICE_TYPE_HOST; }
  virtual bool supports(olx_feature_t Feature) const = 0;
  /// Fails, saying that the device has no \p What, unless it has the feature.
  Error require(olx_feature_t Feature, StringRef What) const {
    if (supports(Feature))
      return Error::success();
    return makeError(OL_ERRC_UNSUPPORTED, "'" + getName() + "' has no " + What);
  }
  /// For devices with OLX_FEATURE_TIMING.
  virtual ClockTy &getClock() = 0;
  /// For devices with OLX_FEATURE_IMAGES.
  virtual TextureMakerTy *getTextureMaker() { return nullptr; }

  /// For devices with OLX_FEATURE_NATIVE_HANDLES.
  virtual Expected<olx_native_device_t> getNativeHandles() {
    return makeLackError();
  }
  virtual void *findNativeFunction(const char *) const { return nullptr; }
  /// With \p Own, a result destroys the handle in the end.
  virtual Expected<std::unique_ptr<StreamTy>>
  importStream(void *, [[maybe_unused]] bool Own) {
    return makeLackError();
  }
  virtual Expected<std::shared_ptr<SignalTy>>
  importSignal(void *, [[maybe_unused]] bool Own) {
    return makeLackError();
  }
  virtual Expected<std::shared_ptr<SignalTy>> createPassedSignal() {
    return makeLackError();
  }
  virtual Expected<std::string> getNativeKernelName(void *) {
    return makeLackError();
  }

  //===-- Other devices ---------------------------------------------------===//

  using DeviceList = std::vector<std::unique_ptr<GenericDeviceTy>>;

  /// Null unless this is one of another's sub-devices.
  GenericDeviceTy *getParent() const { return Parent; }
  /// Makes them on first use.
  Expected<const DeviceList &> getSubDevices();
  /// Visits this device and the sub-devices that have been made.
  void forEachPart(llvm::function_ref<void(GenericDeviceTy &)> Visit);
  /// What this device's kernels could do with \p Peer's device memory.
  virtual Expected<olx_peer_access_t> getPeerAccess(GenericDeviceTy &Peer) = 0;
  /// For a \p Peer that this device has access to.
  virtual Error enablePeerAccess(GenericDeviceTy &Peer) = 0;

  /// Frees all that the runtime keeps for reuse, and fails if the device or a
  /// sub-device is still in use after that. Either way it goes on working.
  Error vacate();

  //===-- Queues ----------------------------------------------------------===//

  /// One \p ForCopies need not run anything else.
  Expected<std::shared_ptr<GenericQueueTy>> createQueue(bool ForCopies);
  /// Queues are costly to make, so idle ones are kept and handed out again.
  Expected<std::shared_ptr<GenericQueueTy>> acquireQueue();
  /// Does not wait: work that is still queued goes on.
  void releaseQueue(std::shared_ptr<GenericQueueTy> Queue);
  /// Runs \p Enqueue on a queue of its own and waits for the work.
  Error runNow(llvm::function_ref<Error(GenericQueueTy &)> Enqueue);
  /// Null if the commands must be replayed one by one.
  virtual Expected<std::unique_ptr<BatchTy>>
  createBatch(const BatchTy::Source &) {
    return nullptr;
  }

  //===-- Memory ----------------------------------------------------------===//

  virtual Expected<MemoryPool &> getPool(ol_alloc_type_t Kind) = 0;
  /// Host memory for the runtime's own transfers.
  virtual MemoryPool &getStagingPool() = 0;
  /// The largest copy of pageable memory that should go through staging.
  virtual size_t getStagingLimit() const { return 0; }
  /// Null unless large copies of pageable memory gain by it.
  CopyPipeline *getPipeline() const { return Pipeline.get(); }
  /// The largest pattern that a stream's fill takes.
  virtual size_t getFillPatternLimit() const = 0;
  /// Whether this device's streams can copy to and from \p Other's memory.
  virtual bool canAccess(GenericDeviceTy &Other, bool Managed) = 0;
  /// The same for host memory that \p Other has allocated.
  virtual bool canUseHostMemoryOf(const GenericDeviceTy &) const {
    return true;
  }
  /// For devices with OLX_FEATURE_FREE_MEMORY.
  virtual Expected<uint64_t> getFreeMemory() = 0;
  /// Makes host memory accessible to kernels for as long as the result lives.
  virtual Expected<std::shared_ptr<void>> pin(void *Ptr, size_t Size) = 0;

  /// For devices with OLX_FEATURE_NATIVE_HANDLES. Unless this fails, \p Owned
  /// memory goes back to the driver when it is freed.
  virtual Error importMemory(void *, [[maybe_unused]] bool Owned) {
    return makeLackError();
  }
  /// For devices with OLX_FEATURE_IPC. Describes the driver's allocation around
  /// an address, and keeps that description for as long as the allocation.
  virtual Expected<std::shared_ptr<const SharedBlock>>
  shareMemory(const void *) {
    return makeLackError();
  }
  /// Another process's allocation, for as long as the result lives.
  virtual Expected<std::shared_ptr<void>> openMemory(const SharedBlock &) {
    return makeLackError();
  }

  //===-- Programs --------------------------------------------------------===//

  /// Loads the first of the images in \p Bytes that works on this device, and
  /// runs its constructors.
  Expected<std::shared_ptr<GenericProgramTy>>
  loadProgram(StringRef Bytes, const ProgramOptions &Options);
  /// Whether \p Bytes holds a well-formed image of a kind that this device
  /// takes. Builds nothing.
  bool isValidImage(StringRef Bytes);
  /// For OLX_FEATURE_LINKING. Runs the constructors too.
  virtual Expected<std::shared_ptr<GenericProgramTy>>
  linkProgram(ArrayRef<LinkInput>, const ProgramOptions &) {
    return makeLackError();
  }
  /// For OLX_FEATURE_NATIVE_HANDLES.
  virtual Expected<std::shared_ptr<GenericProgramTy>>
  importProgram(void *, olx_ownership_t) {
    return makeLackError();
  }

protected:
  explicit GenericDeviceTy(MemoryManager &Memory);

  virtual Expected<std::unique_ptr<StreamTy>> createStream(bool ForCopies) = 0;
  virtual Error checkImage(const DeviceImage &Image) = 0;
  /// Checks the image too. Its bytes do not outlive the call.
  virtual Expected<std::shared_ptr<GenericProgramTy>>
  loadImage(const DeviceImage &Image, const ProgramOptions &Options) = 0;

  virtual Expected<DeviceList> createSubDevices() { return DeviceList(); }

  /// Adds the nodes that follow from Limits.
  void addLimitsToInfo();
  /// A subclass calls this first when it is destroyed, as these use its parts.
  void releaseResources();

  InfoTree Info;
  olx_device_properties_t Facts{sizeof(Facts)};
  LaunchLimits Limits{};
  /// Null if the device cannot be lost.
  const DeviceLoss *Loss = nullptr;
  std::unique_ptr<CopyPipeline> Pipeline;

private:
  friend class DeviceUse;

  /// Returns the kinds of object that are left, in words.
  std::string dropUnused();

  MemoryManager &Memory;
  ol_device_handle_t Handle = nullptr;
  std::atomic<size_t> Uses[DeviceUse::NumKinds] = {};
  GenericDeviceTy *Parent = nullptr;
  std::mutex SubDevicesMutex;
  std::optional<DeviceList> SubDevices;
  HostRegistry Registry{*this};
  Sharded<SmallVector<std::shared_ptr<GenericQueueTy>, 2>> IdleQueues;
};

} // namespace offload

#endif
