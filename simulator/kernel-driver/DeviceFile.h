//===- DeviceFile.h - The render node of a simulated GPU --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_DEVICEFILE_H
#define OFFLOAD_SIMULATOR_DEVICEFILE_H

#include "kernel-driver/Buffers.h"
#include "kernel-driver/Gpu.h"

#include <sys/stat.h>

namespace offload::simulator {

/// Answers as Linux's xe driver does. All descriptors of one process share its
/// buffers, address spaces and queues. Thread-safe, and never destroyed.
class DeviceFile {
public:
  DeviceFile();

  /// A new descriptor, or -1 with errno set.
  int open(int Flags) const;
  bool owns(int Descriptor) const;

  /// Returns zero or an errno.
  int control(unsigned long Request, void *Argument);

  /// As mmap does, for an offset that the driver was given for a buffer.
  void *map(void *Address, size_t Size, int Protection, int Flags,
            uint64_t Offset);

private:
  int controlLocked(unsigned Request, void *Argument);
  int bind(const xe::Binding &Asked);
  int bindOne(AddressSpace &Space, const xe::BindOperation &Asked);
  int createQueue(xe::NewQueue &Asked);
  int execute(const xe::Execution &Asked);
  int awaitFence(xe::FenceWait &Asked);

  /// Stands for the node, so that descriptors can be told by its inode.
  OwnedFile Node;
  struct stat Identity = {};
  Gpu Hardware;
  // The GPU's lock guards the rest.
  BufferTable Buffers;
  std::map<uint32_t, std::shared_ptr<AddressSpace>> Spaces;
  uint32_t LastSpace = 0;
};

} // namespace offload::simulator

#endif
