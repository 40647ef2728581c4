//===- Library.h - What the files of the C library share --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device's C library follows glibc, whose headers the program includes, in
// the "C" locale. The pass omp-link-library links only what a program uses.
//
// A program may give a name outside the C standard, such as `y1` or `index`, a
// meaning of its own. So no function here calls another by such a name.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_LIBRARY_LIBRARY_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_LIBRARY_LIBRARY_H

#include "Device.h"

#include <stdarg.h>

extern "C" {
int *__errno_location();
void *malloc(size_t Size);
size_t strlen(const char *Text);
int vsnprintf(char *Buffer, size_t Size, const char *Format, va_list List);
}

namespace omprt {

/// Linux's values of errno.
enum ErrorNumber { NoMemory = 12, InvalidArgument = 22, OutOfRange = 34 };

INLINE void setErrno(ErrorNumber Number) { *__errno_location() = Number; }

constexpr bool isBetween(int C, int First, int Last) {
  return First <= C && C <= Last;
}
constexpr bool isDigit(int C) { return isBetween(C, '0', '9'); }
constexpr bool isSpace(int C) { return C == ' ' || isBetween(C, '\t', '\r'); }
constexpr int toLower(int C) { return isBetween(C, 'A', 'Z') ? C + 32 : C; }
constexpr int toUpper(int C) { return isBetween(C, 'a', 'z') ? C - 32 : C; }

/// The value of a digit of any base up to 36, or 36 if `C` is none.
constexpr int digitValue(int C) {
  if (isDigit(C))
    return C - '0';
  return isBetween(toLower(C), 'a', 'z') ? toLower(C) - 'a' + 10 : 36;
}

/// The length of `Text`, but at most `Limit`.
INLINE size_t boundedLength(const char *Text, size_t Limit) {
  size_t Length = 0;
  while (Length < Limit && Text[Length])
    ++Length;
  return Length;
}

/// The variable arguments of `List`. The pass omp-lower-varargs gives each one
/// a word, and leaves the high half of an int's word undefined.
INLINE const uint64_t *getWords(va_list List) {
  return static_cast<const uint64_t *>(static_cast<void *>(List));
}

} // namespace omprt

/// Returns the result of `Call`, in which `List` holds the variable arguments
/// that follow the parameter `Last`.
#define RETURN_WITH_LIST(Last, Call)                                           \
  va_list List;                                                                \
  va_start(List, Last);                                                        \
  int Result = Call;                                                           \
  va_end(List);                                                                \
  return Result

#endif
