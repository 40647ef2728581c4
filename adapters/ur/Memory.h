//===- Memory.h - Handles of buffers and images -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_MEMORY_H
#define OFFLOAD_ADAPTERS_UR_MEMORY_H

#include "Storage.h"

namespace adapter {

/// The alignment of the largest type, long16, which a kernel may expect of a
/// buffer.
constexpr size_t SubBufferAlignment = 128;

/// A buffer, a part of one, or an image. Thread-safe.
class Memory : public Counted<Memory> {
public:
  Memory(std::shared_ptr<Storage> Contents, size_t Offset, size_t Size,
         bool IsImage = false)
      : Contents(std::move(Contents)), Offset(Offset), Size(Size),
        IsImage(IsImage) {}

  /// Makes the whole object ready for a device's reads and writes, and returns
  /// its address or its olx_image_handle_t on that device.
  Expected<void *> acquire(ol_queue_handle_t OffloadQueue,
                           const ContextDevice &On) const;
  /// Returns how many bytes of Contents, from Offset on, a kernel may use.
  /// DPC++ gives a sub-buffer the size of an accessor's range even if the
  /// accessor has an offset, so the only safe bound is the end of the whole
  /// buffer.
  size_t getReach() const { return Contents->Size - Offset; }
  Error checkContext(const Context &User) const;

  const std::shared_ptr<Storage> Contents;
  /// In bytes. An image's offset is 0.
  const size_t Offset, Size;
  const bool IsImage;
};

/// Refuses flags that disagree with whether there is a host pointer.
Error checkHostPointer(ur_mem_flags_t Flags, const void *Host);

} // namespace adapter

#endif
