//===- Stdlib.cpp - Allocation, integer arithmetic and errno --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Heap.h"
#include "Library.h"
#include "State.h"

using namespace omprt;

namespace {

/// div_t and its relatives.
template <typename T> struct Division {
  T Quotient, Remainder;
};

} // namespace

/// Each thread has its own errno, which starts as 0 in each target region.
ENTRY int *__errno_location() { return &thread().Errno; }

extern "C" {

void *malloc(size_t Size) { return heap::allocateOrWarn(Size); }
void free(void *Memory) { heap::release(Memory); }

void *aligned_alloc(size_t Alignment, size_t Size) {
  return __builtin_popcountll(Alignment) == 1
             ? heap::allocateOrWarn(Size, Alignment)
             : nullptr;
}

int posix_memalign(void **Result, size_t Alignment, size_t Size) {
  if (__builtin_popcountll(Alignment) != 1 || Alignment < sizeof(void *))
    return InvalidArgument;
  void *Memory = heap::allocateOrWarn(Size, Alignment);
  if (!Memory)
    return NoMemory;
  *Result = Memory;
  return 0;
}

void *calloc(size_t Count, size_t Each) {
  void *Memory =
      Each && Count > SIZE_MAX / Each ? nullptr : malloc(Count * Each);
  return Memory ? __builtin_memset(Memory, 0, Count * Each) : nullptr;
}

void *realloc(void *Old, size_t Size) {
  // Programs rely on glibc's choice, which C leaves open.
  if (Old && !Size) {
    free(Old);
    return nullptr;
  }
  size_t Has = Old ? heap::usableSize(Old) : 0;
  if (Old && Size <= Has)
    return Old;
  void *New = malloc(Size);
  if (New && Old) {
    __builtin_memcpy(New, Old, Has);
    free(Old);
  }
  return New;
}

int abs(int X) { return X < 0 ? -X : X; }
long labs(long X) { return X < 0 ? -X : X; }
long long llabs(long long X) { return X < 0 ? -X : X; }
long imaxabs(long X) { return X < 0 ? -X : X; }

/// Gives glibc's sequence: the high bits of three steps of a linear
/// congruential generator.
int rand_r(unsigned *Seed) {
  auto Draw = [Seed](unsigned Bits) {
    *Seed = *Seed * 1103515245 + 12345;
    return *Seed >> 16 & ((1U << Bits) - 1);
  };
  unsigned High = Draw(11), Middle = Draw(10), Low = Draw(10);
  return int(High << 20 | Middle << 10 | Low);
}

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
Division<int> div(int X, int Y) { return {X / Y, X % Y}; }
Division<long> ldiv(long X, long Y) { return {X / Y, X % Y}; }
Division<long> lldiv(long X, long Y) { return {X / Y, X % Y}; }
Division<long> imaxdiv(long X, long Y) { return {X / Y, X % Y}; }

} // extern "C"
