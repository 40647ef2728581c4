//===- Buffers.h - The driver's buffer objects ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_BUFFERS_H
#define OFFLOAD_SIMULATOR_BUFFERS_H

#include "kernel-driver/Xe.h"
#include "support/OwnedFile.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <memory>
#include <sys/types.h>
#include <vector>

namespace offload::simulator {

/// A buffer object. It is a memory file, which the driver can map and pass to
/// other processes as it would a dma-buf.
struct Buffer {
  ~Buffer();

  OwnedFile File;
  ino_t Inode;
  llvm::MutableArrayRef<std::byte> Bytes;
  /// The count of its region's bytes in use; null if it is another process's.
  uint64_t *Charged;
};

/// The buffers that have a handle. Not thread-safe; the GPU's lock guards it.
/// The ioctls return zero or an errno.
class BufferTable {
public:
  BufferTable();

  int create(xe::NewBuffer &Asked);
  int close(uint32_t Handle);
  int exportFile(xe::Prime &Asked) const;
  int importFile(xe::Prime &Asked);

  /// Null for an unknown handle.
  std::shared_ptr<Buffer> find(uint32_t Handle) const;
  /// The bytes in use in each memory region.
  llvm::ArrayRef<uint64_t> getUsed() const { return Used; }

private:
  int add(OwnedFile File, uint64_t *Charged, uint32_t &Handle);

  std::vector<uint64_t> Used;
  std::map<uint32_t, std::shared_ptr<Buffer>> ByHandle;
  uint32_t LastHandle = 0;
};

} // namespace offload::simulator

#endif
