//===- Stream.h - The commands of one construct -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_STREAM_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_STREAM_H

#include "OffloadDevice.h"

namespace omptarget {

/// One level of a strided copy: how often it repeats, and how many bytes apart.
struct CopyDimension {
  size_t Count;
  size_t ToPitch;
  size_t FromPitch;
};

inline size_t countBytes(size_t RowBytes, ArrayRef<CopyDimension> Levels) {
  for (const CopyDimension &Level : Levels)
    RowBytes *= Level.Count;
  return RowBytes;
}

/// An address, and the device that it belongs to.
struct DeviceAddress {
  char *Address;
  ol_device_handle_t Device;
};

/// Bytes that are to be the same on both sides.
struct CopySegment {
  char *Host;
  char *Device;
  size_t Size;
};

/// Runs commands in order, on a queue that it borrows with the first. On the
/// host they run at once, on the caller's thread. For one thread at a time.
class Stream {
public:
  explicit Stream(OffloadDevice &Target) : Target(Target) {}
  Stream(const Stream &) = delete;
  ~Stream();

  Error copyIn(char *To, const void *From, size_t Size);
  /// Leaves read-only memory alone.
  Error copyOut(char *To, const char *From, size_t Size);
  /// \p Levels begin with the outermost.
  Error copyStrided(DeviceAddress To, DeviceAddress From, size_t RowBytes,
                    ArrayRef<CopyDimension> Levels);
  Error fill(void *To, char Byte, size_t Size);

  // One copy through pinned memory each, of at most Settings::MaxPackSize. They
  // may wait for earlier commands. Not for the host.

  /// \p Segments are in the order of their device addresses, in one allocation.
  /// What lies between them becomes undefined.
  Error gather(ArrayRef<CopySegment> Segments);
  /// The reverse, which leaves the gaps alone. The host gets its data in
  /// wait().
  Error scatter(ArrayRef<CopySegment> Segments);
  /// Where the bytes are from the next wait() until the next of these calls.
  Expected<const char *> fetch(const char *From, size_t Size);

  Error launch(ol_symbol_handle_t Kernel, ArrayRef<char *> Arguments,
               const ol_kernel_launch_size_args_t &Shape);
  /// Waits for what \p Command submits. Gives its start and end on the device,
  /// in nanoseconds of CLOCK_MONOTONIC; or, without a timer, those of the wait.
  Expected<std::pair<uint64_t, uint64_t>>
  time(llvm::function_ref<Error()> Command);
  Error wait();
  bool isBusy() const { return Busy; }
  bool isHost() const { return Target.isHost(); }
  ol_device_handle_t getDevice() const { return Target.Handle; }

  /// Device memory for the next kernel. Its first \p ZeroedSize bytes are zero,
  /// and the kernel must leave them so.
  Expected<char *> getScratch(size_t Size, size_t ZeroedSize);

private:
  Error borrowQueue();
  /// Calls \p Command with the queue.
  template <typename Fn> Error submit(Fn Command);
  Expected<char *> stage(size_t Size);
  Error copyToWritable(char *To, const char *From, size_t Size);

  /// From pinned memory to the program's.
  struct PendingWrite {
    char *To;
    const char *From;
    size_t Size;
  };

  OffloadDevice &Target;
  std::unique_ptr<Queue> OwnQueue;
  bool Busy = false;
  /// How much of the queue's staging buffer is in use.
  size_t Staged = 0;
  SmallVector<PendingWrite, 40> PendingWrites;
};

} // namespace omptarget

#endif
