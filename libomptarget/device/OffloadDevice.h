//===- OffloadDevice.h - A device of liboffload -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_OFFLOADDEVICE_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_OFFLOADDEVICE_H

#include "Report.h"
#include "Settings.h"

#include "offload/OffloadOwners.h"
#include "support/Locks.h"

#include <array>
#include <memory>
#include <vector>

namespace omptarget {

using Buffer = offload::Owned<char *, olMemFree>;

/// A queue of liboffload, with the buffers that its commands reuse.
struct Queue {
  offload::OwnedQueue Handle;
  /// Device memory in which a kernel reduces across teams.
  Buffer Scratch;
  size_t ScratchSize = 0;
  /// Pinned host memory through which small copies go.
  Buffer Staging;
};

/// A device of liboffload. Several OpenMP device numbers may share one. It
/// lives as long as the process. Thread-safe.
class OffloadDevice {
public:
  /// Initializes liboffload and returns the host. This starts no driver.
  static Expected<std::unique_ptr<OffloadDevice>> openHost();
  /// Starts the drivers and returns all devices except the host.
  static Expected<std::vector<std::unique_ptr<OffloadDevice>>>
  discover(const OffloadDevice &Host);

  bool isHost() const { return Type == OL_DEVICE_TYPE_HOST; }
  /// Whether the device stops working at an exit handler that its driver
  /// registers when it starts, and so before all older handlers. NVIDIA's
  /// libcuda does. Other drivers work until the libraries are finalized.
  bool stopsAtOwnExitHandler() const { return VendorId == 0x10de; }
  /// Whether a buffer of \p Size bytes that the host copies to and from should
  /// be pinned host memory, so that the copies need no commands. A CPU's driver
  /// makes a large copy faster than one thread can.
  bool prefersHostMemory(size_t Size) const {
    return WorksInHostMemory &&
           (Type == OL_DEVICE_TYPE_GPU || Size <= Settings::MaxPackSize);
  }
  bool supports(olx_feature_t Feature) const;
  /// Prints all that liboffload knows about the device.
  Error print(llvm::raw_ostream &OS) const;

  Expected<Buffer> allocate(size_t Size, size_t Alignment = 0,
                            ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE) const;

  /// Keeps an object of this library out of the trace's report of leaks.
  void ignoreLeak(const void *Object) const;

  /// Returns the calling thread's idle queue, or a new one.
  Expected<std::unique_ptr<Queue>> takeQueue();
  /// Keeps \p Idle, whose commands are complete, for the next construct.
  void returnQueue(std::unique_ptr<Queue> Idle);

  ol_device_handle_t Handle = nullptr;
  /// The host device, which owns the program's own memory in a copy.
  ol_device_handle_t Host = nullptr;
  ol_device_type_t Type = OL_DEVICE_TYPE_DEFAULT;
  std::string Name, UID;
  uint32_t VendorId = 0;
  /// The number of multiprocessors, Xe cores or CPU cores. A team runs on one.
  uint64_t Cores = 1;
  /// The highest rate of the cores, or 0 if it is unknown.
  uint32_t ClockMHz = 0;
  /// The number of sub-groups that one core can hold at a time.
  uint64_t SubGroupsPerCore = 1;
  /// The most bytes of group memory that a team can have.
  uint64_t GroupMemory = 0;
  /// Whether pinned host memory serves kernels as well as device memory does:
  /// the device has no memory of its own, and its atomics work there.
  bool WorksInHostMemory = false;

private:
  Error queryProperties();
  Expected<std::unique_ptr<Queue>> createQueue();

  /// Owns one idle queue, or none. A queue that finds its slot full goes back
  /// to liboffload, which has pools of queues and memory. The slots exist
  /// because using those pools would add calls to each construct, and a command
  /// that zeroes `Scratch` to each reduction.
  struct alignas(64) Slot {
    std::atomic<Queue *> Idle = nullptr;
  };

  bool IsTraced = false;
  std::array<Slot, offload::NumShards> Slots;
};

} // namespace omptarget

#endif
