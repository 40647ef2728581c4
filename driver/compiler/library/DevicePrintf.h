//===- DevicePrintf.h - The device's half of printf -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_LIBRARY_DEVICEPRINTF_H
#define ZEP_COMPILER_LIBRARY_DEVICEPRINTF_H

#include "PrintfFormat.h"

namespace zep::compiler::device {

PrintfHeader *getBuffer() asm("zep.printf.buffer");

/// Calls \p Visit with the format, and then with the text of each %s. The
/// second argument of \p Visit is the precision.
template <typename Visitor>
void forEachString(const char *Format, PrintfArguments Arguments,
                   Visitor Visit) {
  Visit(Format, PrintfConversion::None);
  while (*Format) {
    if (*Format++ != '%')
      continue;
    PrintfConversion C(Format);
    if (C.Specifier == '%')
      continue;
    Arguments.fill(C);
    const uint64_t *Lanes = nullptr;
    if (Arguments.next(Lanes) && C.Specifier == 's')
      Visit(*Lanes ? reinterpret_cast<const char *>(*Lanes) : "(null)",
            C.Precision);
  }
}

/// Reserves \p Size bytes for a record. Returns null if the buffer is full.
inline PrintfRecord *reserve(PrintfHeader &B, uint64_t Size) {
  constexpr int Order = __ATOMIC_RELAXED, Scope = __MEMORY_SCOPE_DEVICE;
  uint32_t Capacity = B.Capacity;
  if (Size <= Capacity &&
      __scoped_atomic_load_n(&B.Used, Order, Scope) < Capacity) {
    // This is an addition, since thousands of items would starve in a
    // compare-and-swap loop.
    uint32_t At = __scoped_atomic_fetch_add(&B.Used, Size, Order, Scope);
    auto *Record =
        reinterpret_cast<PrintfRecord *>(reinterpret_cast<char *>(&B + 1) + At);
    if (At + Size <= Capacity)
      return Record;
    if (At + sizeof(PrintfRecord) <= Capacity)
      Record->Size = 0;
    __scoped_atomic_store_n(&B.Used, Capacity, Order, Scope);
  }
  __scoped_atomic_fetch_add(&B.Dropped, 1, Order, Scope);
  return nullptr;
}

inline int print(const char *Format, const uint64_t *Words, uint32_t Count) {
  PrintfArguments Arguments(Words, Count);
  uint64_t Size = sizeof(PrintfRecord) + Count * sizeof(uint64_t);
  forEachString(Format, Arguments, [&](const char *Text, unsigned Limit) {
    for (unsigned I = 0; I < Limit && Text[I]; ++I)
      ++Size;
    ++Size;
  });
  Size = (Size + 7) & ~uint64_t(7);
  PrintfRecord *Record = reserve(*getBuffer(), Size);
  if (!Record)
    return -1;

  *Record = {uint32_t(Size), Count};
  auto *Word = reinterpret_cast<uint64_t *>(Record + 1);
  for (uint32_t I = 0; I < Count; ++I)
    *Word++ = Words[I];
  // Another item may have made a text longer since it was measured.
  char *At = reinterpret_cast<char *>(Word);
  char *Last = reinterpret_cast<char *>(Record) + Size - 1;
  forEachString(Format, Arguments, [&](const char *Text, unsigned Limit) {
    for (unsigned I = 0; I < Limit && Text[I] && At < Last; ++I)
      *At++ = Text[I];
    *At = 0;
    At += At < Last;
  });
  return 0;
}

} // namespace zep::compiler::device

#endif
