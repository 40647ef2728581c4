//===- Stream.h - The commands of one construct -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_STREAM_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_STREAM_H

#include "OffloadDevice.h"

namespace omptarget {

/// One dimension of a strided copy. The pitches are the bytes from one element
/// of the dimension to the next.
struct CopyDimension {
  size_t Count;
  size_t ToPitch;
  size_t FromPitch;
};

/// Returns how many bytes a strided copy moves.
inline size_t countBytes(size_t RowBytes, ArrayRef<CopyDimension> Dimensions) {
  for (const CopyDimension &Dimension : Dimensions)
    RowBytes *= Dimension.Count;
  return RowBytes;
}

/// An address, and the device that it belongs to.
struct DeviceAddress {
  char *Address;
  ol_device_handle_t Device;
};

/// A contiguous part of a copy between host and device, in either direction.
struct CopySegment {
  char *Host;
  char *Device;
  size_t Size;
};

/// Runs the commands of one construct in order. The first command takes a queue
/// from the device, and the destructor returns it. If the device is the host,
/// commands run at once on the calling thread. Not thread-safe.
class Stream {
public:
  explicit Stream(OffloadDevice &Target) : Target(Target) {}
  Stream(const Stream &) = delete;
  [[gnu::always_inline]] ~Stream() {
    drain();
    if (OwnQueue)
      Target.returnQueue(std::move(OwnQueue));
  }

  Error copyIn(char *To, const void *From, size_t Size);
  /// Copies to the host, but leaves read-only memory alone. See writeBack.
  Error copyOut(char *To, const char *From, size_t Size);
  /// \p Dimensions begin with the outermost.
  Error copyStrided(DeviceAddress To, DeviceAddress From, size_t RowBytes,
                    ArrayRef<CopyDimension> Dimensions);
  Error fill(void *To, char Byte, size_t Size);

  // Each of the next three functions makes one copy of at most
  // Settings::MaxPackSize bytes through the staging buffer. If that is full,
  // they wait for earlier commands. The device must not be the host.

  /// Copies \p Segments to the device. They lie in one allocation, sorted by
  /// device address. The device's bytes between them become undefined.
  Error gather(ArrayRef<CopySegment> Segments);
  /// Copies such \p Segments to the host, which gets the data in wait().
  Error scatter(ArrayRef<CopySegment> Segments);
  /// Copies from the device into the staging buffer, and returns where. The
  /// data is valid from the next wait() until the buffer is used again.
  Expected<const char *> fetch(const char *From, size_t Size);

  Error launch(ol_symbol_handle_t Kernel, ArrayRef<char *> Arguments,
               const ol_kernel_launch_size_args_t &Shape);
  /// Waits for the command that \p Submit adds, and returns its start and end
  /// in nanoseconds of CLOCK_MONOTONIC. On a device without a timer, the times
  /// are those of the submission and of the end of the wait.
  Expected<std::pair<uint64_t, uint64_t>>
  time(llvm::function_ref<Error()> Submit);
  /// Waits until all commands are complete.
  Error wait() { return Busy ? synchronize() : Error::success(); }
  /// Waits and ignores the result. This serves destructors, which find the
  /// stream busy only after an error that their caller already has.
  void drain() {
    if (Busy) [[unlikely]]
      llvm::consumeError(synchronize());
  }
  bool isBusy() const { return Busy; }
  bool isHost() const { return Target.isHost(); }
  ol_device_handle_t getDevice() const { return Target.Handle; }

  /// Returns device memory for the next kernel. Its first \p ZeroedSize bytes
  /// are zero, and the kernel must leave them so.
  Expected<char *> getScratch(size_t Size, size_t ZeroedSize);

private:
  Error ensureQueue() {
    return OwnQueue ? Error::success() : Target.takeQueue().moveInto(OwnQueue);
  }
  /// Calls \p Command with the queue, or with null on the host.
  template <typename Fn> Error submit(Fn Command);
  Error synchronize();
  /// Reserves \p Size bytes of the staging buffer until the next wait().
  Expected<char *> stage(size_t Size);
  Error copyToWritable(char *To, const char *From, size_t Size);

  /// A copy from the staging buffer to the program's memory that wait() makes.
  struct PendingWrite {
    char *To;
    const char *From;
    size_t Size;
  };

  OffloadDevice &Target;
  std::unique_ptr<Queue> OwnQueue;
  /// Whether a command was submitted since the last wait().
  bool Busy = false;
  /// How many bytes of the staging buffer are reserved.
  size_t Staged = 0;
  SmallVector<PendingWrite, 40> PendingWrites;
};

} // namespace omptarget

#endif
