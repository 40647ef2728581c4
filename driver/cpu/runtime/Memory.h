//===- Memory.h - Pages, copies and fills -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_MEMORY_H
#define ZEP_CPU_RUNTIME_MEMORY_H

#include "Backend.h"

#include <unistd.h>

namespace zep::cpu {

class ThreadPool;

inline const size_t PageSize = getpagesize();

/// Owns zeroed pages, which take memory once they are touched.
class Mapping {
public:
  Mapping() = default;
  /// The mapping is empty if the system refuses it. \p Flags are further flags
  /// for mmap.
  Mapping(size_t Size, size_t Alignment, int Flags = 0);

  char *data() const { return Pages.get(); }
  size_t size() const { return Pages ? Pages.get_deleter().Size : 0; }
  /// Gives up the pages, which the caller must munmap.
  char *release() { return Pages.release(); }

private:
  struct Unmap {
    size_t Size;
    void operator()(char *Start) const;
  };
  std::unique_ptr<char, Unmap> Pages;
};

/// Returns null if there is not enough memory.
void *allocateMemory(size_t Size, size_t Alignment);
void releaseMemory(void *Start, size_t Size, size_t Alignment);

// These functions use all cores if the range is large enough to gain from that.
void copyMemory(ThreadPool &Pool, void *To, const void *From, size_t Size);
void copyRect(ThreadPool &Pool, const backend::RectCopy &Rect);
void fillMemory(ThreadPool &Pool, void *To, llvm::ArrayRef<uint8_t> Pattern,
                size_t Size);

} // namespace zep::cpu

#endif
