//===- PrintfPool.cpp - Where kernels print -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PrintfPool.h"

#include <cstdio>
#include <cstring>

namespace zep::cuda {

void PrintfPool::Buffer::flush() {
  offload::ScopedLock Lock(Mutex);
  if (!Header.Used && !Header.Dropped)
    return;
  std::span Records(reinterpret_cast<uint8_t *>(&Header + 1),
                    std::min(Header.Used, Capacity));
  compiler::printRecords(Records);
  if (Header.Dropped)
    std::fprintf(stderr,
                 "ze_portable: %u printf calls of a kernel did not fit in the "
                 "buffer of %u bytes\n",
                 Header.Dropped, Capacity);
  // A kernel that traps may reserve a record and not write it. Clearing the
  // buffer keeps an old record from being printed in its place.
  std::memset(Records.data(), 0, Records.size());
  Header = {.Capacity = Capacity};
}

Expected<PrintfPool::Buffer *> PrintfPool::acquire() {
  offload::ScopedLock Lock(Mutex);
  if (!Free.empty()) {
    Buffer *Reused = Free.back();
    Free.pop_back();
    return Reused;
  }
  constexpr size_t Size = sizeof(compiler::PrintfHeader) + Capacity;
  void *Memory = nullptr;
  if (Error E =
          checkPinning(cuMemHostAlloc.Raw(&Memory, Size, HostPortableAndMapped),
                       cuMemHostAlloc.Name, Size))
    return E;
  std::memset(Memory, 0, Size);
  return &Buffers.emplace_back(
      *new (Memory) compiler::PrintfHeader{.Capacity = Capacity});
}

void PrintfPool::release(Buffer &Empty) {
  offload::ScopedLock Lock(Mutex);
  Free.push_back(&Empty);
}

void PrintfPool::flushAll() {
  offload::ScopedLock Lock(Mutex);
  for (Buffer &Each : Buffers)
    Each.flush();
}

} // namespace zep::cuda
