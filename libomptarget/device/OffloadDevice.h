//===- OffloadDevice.h - A device of liboffload -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_OFFLOADDEVICE_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_OFFLOADDEVICE_H

#include "Report.h"

#include "offload/OffloadExtensions.h"

#include <array>
#include <memory>
#include <mutex>
#include <vector>

namespace omptarget {

/// Owns a handle of liboffload. A failed release has nobody to tell.
template <typename Handle, auto Destroy> struct Release {
  using pointer = Handle;
  void operator()(Handle Object) const { Destroy(Object); }
};
template <typename Handle, auto Destroy>
using Owned = std::unique_ptr<void, Release<Handle, Destroy>>;

using Buffer = Owned<char *, olMemFree>;

/// A queue, and the memory that its commands may use one after another.
struct Queue {
  Owned<ol_queue_handle_t, olDestroyQueue> Handle;
  Buffer Scratch;
  size_t ScratchSize = 0;
  /// Pinned, for small copies.
  Buffer Staging;
};

/// What a device is, and its idle queues. Several OpenMP devices may stand on
/// one. Lasts as long as the process. Thread-safe.
class OffloadDevice {
public:
  /// Initialises liboffload, and starts no driver.
  static Expected<std::unique_ptr<OffloadDevice>> openHost();
  /// All but the host.
  static Expected<std::vector<std::unique_ptr<OffloadDevice>>>
  discover(const OffloadDevice &Host);

  bool isHost() const { return Type == OL_DEVICE_TYPE_HOST; }
  bool supports(olx_feature_t Feature) const;
  /// Prints the info tree.
  Error print(llvm::raw_ostream &OS) const;

  Expected<Buffer> allocate(size_t Size, size_t Alignment = 0,
                            ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE) const;

  /// Keeps an object of this library out of the trace's report of leaks.
  void ignoreLeak(const void *Object) const;

  /// Takes no lock if this thread has returned one.
  Expected<std::unique_ptr<Queue>> takeQueue();
  /// \p Idle has no work left.
  void returnQueue(std::unique_ptr<Queue> Idle);

  ol_device_handle_t Handle = nullptr;
  /// The device that the program's own memory belongs to.
  ol_device_handle_t Host = nullptr;
  ol_device_type_t Type = OL_DEVICE_TYPE_DEFAULT;
  std::string Name, UID;
  uint32_t VendorId = 0;
  /// The parts that each hold whole groups: multiprocessors, Xe cores or CPU
  /// cores.
  uint64_t Cores = 1;
  /// The sub-groups that one of them holds at a time.
  uint64_t SubGroupsPerCore = 1;

private:
  Error describe();

  bool IsTraced = false;

  /// Owns the queue that a thread returned last. Threads may share a slot.
  struct alignas(64) Slot {
    std::atomic<Queue *> Idle = nullptr;
  };
  std::atomic<Queue *> &getOwnSlot();

  std::array<Slot, 32> Slots;
  std::mutex Mutex;
  std::vector<std::unique_ptr<Queue>> IdleQueues;
};

} // namespace omptarget

#endif
