//===- Sort.cpp - qsort and bsearch ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sort is stable, as glibc's is, so equal elements end up in the same order
// as on the host. It merges in place, because thousands of threads may sort at
// once and the heap is small. That takes O(n log n) comparisons and
// O(n log^2 n) swaps.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

using namespace omprt;

namespace {

template <typename Comparison> class Sorter {
public:
  Sorter(void *Base, size_t Size, Comparison Compare)
      : Base(static_cast<char *>(Base)), Size(Size), Compare(Compare) {}

  void sort(size_t Count) {
    for (size_t Run = 1; Run < Count; Run *= 2)
      for (size_t First = 0; First + Run < Count; First += 2 * Run)
        merge(First, First + Run, min(First + 2 * Run, Count));
  }

private:
  bool isAfter(size_t I, size_t J) {
    return Compare(Base + I * Size, Base + J * Size) > 0;
  }

  template <typename Word> void swapWords(size_t I, size_t J) {
    auto *X = reinterpret_cast<Word *>(Base + I * Size);
    auto *Y = reinterpret_cast<Word *>(Base + J * Size);
    for (size_t K = 0; K < Size / sizeof(Word); ++K) {
      Word Old = X[K];
      X[K] = Y[K];
      Y[K] = Old;
    }
  }

  void swapBlocks(size_t I, size_t J, size_t Count) {
    bool IsAligned = (reinterpret_cast<size_t>(Base) | Size) % 4 == 0;
    for (; Count; --Count, ++I, ++J)
      IsAligned ? swapWords<uint32_t>(I, J) : swapWords<char>(I, J);
  }

  /// Exchanges the elements from `First` to `Middle` with those up to `End`.
  void rotate(size_t First, size_t Middle, size_t End) {
    while (First != Middle && Middle != End) {
      size_t Left = Middle - First, Right = End - Middle;
      size_t Count = min(Left, Right);
      swapBlocks(Middle - Count, Middle, Count);
      if (Left <= Right) {
        First += Count;
        Middle += Count;
      } else {
        Middle -= Count;
        End -= Count;
      }
    }
  }

  /// How many elements of the first run belong before `Half` in the merged run.
  size_t countStaying(size_t First, size_t Middle, size_t End, size_t Half) {
    size_t Wanted = Half - First;
    size_t Low = Wanted - min(Wanted, End - Middle);
    size_t High = min(Wanted, Middle - First);
    while (Low < High) {
      size_t Taken = (Low + High) / 2;
      if (isAfter(First + Taken, Middle + (Wanted - Taken - 1)))
        High = Taken;
      else
        Low = Taken + 1;
    }
    return Low;
  }

  /// Merges the sorted runs from `First` to `Middle` and from there to `End`. A
  /// rotation brings each element into its half, which leaves two merges of
  /// half the size.
  void merge(size_t First, size_t Middle, size_t End) {
    struct {
      size_t Middle, End;
    } Waiting[48]; // No device has 2^48 elements.
    for (unsigned Depth = 0;;) {
      if (First != Middle && Middle != End) {
        size_t Half = First + (End - First) / 2;
        size_t Cut = First + countStaying(First, Middle, End, Half);
        size_t Moved = Middle + (Half - Cut);
        rotate(Cut, Middle, Moved);
        Waiting[Depth++] = {Moved, End};
        Middle = Cut;
        End = Half;
      } else if (Depth--) {
        First = End;
        Middle = Waiting[Depth].Middle;
        End = Waiting[Depth].End;
      } else {
        return;
      }
    }
  }

  char *Base;
  size_t Size;
  Comparison Compare;
};

} // namespace

extern "C" {

void qsort(void *Base, size_t Count, size_t Size,
           int (*Compare)(const void *, const void *)) {
  Sorter(Base, Size, Compare).sort(Count);
}

void qsort_r(void *Base, size_t Count, size_t Size,
             int (*Compare)(const void *, const void *, void *), void *Data) {
  Sorter(Base, Size, [=](const void *Left, const void *Right) {
    return Compare(Left, Right, Data);
  }).sort(Count);
}

const void *bsearch(const void *Key, const void *Base, size_t Count,
                    size_t Size, int (*Compare)(const void *, const void *)) {
  for (size_t Low = 0, High = Count; Low < High;) {
    size_t Middle = (Low + High) / 2;
    const void *Element = static_cast<const char *>(Base) + Middle * Size;
    int Order = Compare(Key, Element);
    if (Order == 0)
      return Element;
    if (Order < 0)
      High = Middle;
    else
      Low = Middle + 1;
  }
  return nullptr;
}

} // extern "C"
