//===- Device.h - A device as OpenMP numbers it -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_DEVICE_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_DEVICE_H

#include "DataEnvironment.h"
#include "Program.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace omptarget {

/// The programs and mappings of one device number. Lasts as long as the
/// process. Thread-safe.
class Device : public DataEnvironment {
public:
  /// Keeps the kernel's program loaded.
  using KernelRef = std::shared_ptr<const Kernel>;

  Device(OffloadDevice &Target, int Number, std::string UID)
      : DataEnvironment(Target, Number), UID(std::move(UID)) {}

  /// Has the library loaded before the device is next used.
  void schedule(std::shared_ptr<const Library> Source);
  /// Loads what is scheduled. Fails if the device has no program at all.
  Error prepare(int NumDevices);
  void unload(const Library &Source);

  /// \p Region is the host's identifier of a target region.
  Expected<KernelRef> findKernel(const void *Region);

  /// Whether a region that ran on the host instead could miss data.
  bool holdsData();
  /// Whether any thread holds a lock of this device.
  bool isLocked();

  const std::string UID;
  DeviceServices Services;
  /// Those of omp_target_alloc that are not freed.
  std::atomic<int64_t> Allocations = 0;

private:
  struct Image {
    std::shared_ptr<const Library> Source;
    /// Null if it could not be loaded.
    std::shared_ptr<Program> Loaded;
    std::string Failure;
  };

  void loadScheduled(int NumDevices);
  void declareVariables(const Program &Loaded);
  void publish(std::unique_ptr<Image> New);

  std::atomic<bool> HasScheduled = false, HasProgram = false;
  /// Held during a load, which may need the dynamic linker's lock. Registration
  /// holds that lock, so it never takes this one.
  std::mutex LoadMutex;
  /// Guards the rest.
  std::mutex Mutex;
  std::vector<std::shared_ptr<const Library>> Scheduled;
  std::vector<std::unique_ptr<Image>> Images;
  llvm::DenseMap<const void *, std::pair<Image *, size_t>> Regions;
  /// Those of images that are gone.
  llvm::DenseSet<const void *> PastRegions;
};

} // namespace omptarget

#endif
