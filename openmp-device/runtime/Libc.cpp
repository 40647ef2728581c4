//===- Libc.cpp - The parts of the C library that kernels use -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass omp-define-library supplies memcpy, memmove, memset and <math.h>.
//
//===----------------------------------------------------------------------===//

#include "Heap.h"

using namespace omprt;

extern "C" {

//===-- stdlib.h ----------------------------------------------------------===//

void *malloc(size_t Size) { return heap::allocateOrWarn(Size); }
void free(void *Memory) { heap::release(Memory); }

void *aligned_alloc(size_t Alignment, size_t Size) {
  return __builtin_popcountll(Alignment) == 1
             ? heap::allocateOrWarn(Size, Alignment)
             : nullptr;
}

void *calloc(size_t Count, size_t Each) {
  void *Memory =
      Each && Count > SIZE_MAX / Each ? nullptr : malloc(Count * Each);
  return Memory ? __builtin_memset(Memory, 0, Count * Each) : nullptr;
}

void *realloc(void *Old, size_t Size) {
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

//===-- string.h ----------------------------------------------------------===//

int memcmp(const void *Left, const void *Right, size_t Size) {
  const auto *L = static_cast<const unsigned char *>(Left);
  const auto *R = static_cast<const unsigned char *>(Right);
  for (size_t I = 0; I < Size; ++I)
    if (L[I] != R[I])
      return L[I] - R[I];
  return 0;
}

void *memchr(const void *Memory, int C, size_t Size) {
  for (auto *At = static_cast<const char *>(Memory); Size; ++At, --Size)
    if (*At == char(C))
      return const_cast<char *>(At);
  return nullptr;
}

size_t strnlen(const char *Text, size_t Limit) {
  size_t Length = 0;
  while (Length < Limit && Text[Length])
    ++Length;
  return Length;
}

size_t strlen(const char *Text) { return strnlen(Text, SIZE_MAX); }

int strncmp(const char *Left, const char *Right, size_t Limit) {
  return memcmp(Left, Right, min(strnlen(Left, Limit) + 1, Limit));
}

int strcmp(const char *Left, const char *Right) {
  return strncmp(Left, Right, SIZE_MAX);
}

char *strchr(const char *Text, int C) {
  return static_cast<char *>(memchr(Text, C, strlen(Text) + 1));
}

char *strcpy(char *To, const char *From) {
  __builtin_memcpy(To, From, strlen(From) + 1);
  return To;
}

char *strncpy(char *To, const char *From, size_t Size) {
  size_t Length = strnlen(From, Size);
  __builtin_memcpy(To, From, Length);
  __builtin_memset(To + Length, 0, Size - Length);
  return To;
}

char *strcat(char *To, const char *From) {
  strcpy(To + strlen(To), From);
  return To;
}

} // extern "C"
