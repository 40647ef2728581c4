//===- CxxSupport.cpp - What libstdc++'s headers leave to libraries -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Device.h"

using namespace omprt;

namespace std {

/// The function behind std::hash of strings and real numbers. It is Austin
/// Appleby's MurmurHash64A, as on the host.
size_t _Hash_bytes(const void *Data, size_t Size, size_t Seed) {
  constexpr uint64_t Factor = 0xc6a4a7935bd1e995;
  auto Mix = [](uint64_t X) { return X ^ X >> 47; };
  uint64_t Hash = Seed ^ Size * Factor;
  for (size_t Done = 0; Done < Size; Done += 8) {
    size_t Length = min(Size - Done, 8);
    uint64_t Word = 0;
    for (size_t I = 0; I < Length; ++I)
      Word |= uint64_t(static_cast<const uint8_t *>(Data)[Done + I]) << 8 * I;
    Hash = (Hash ^ (Length == 8 ? Mix(Word * Factor) * Factor : Word)) * Factor;
  }
  return Mix(Mix(Hash) * Factor);
}

} // namespace std

extern "C" {

/// Makes std::shared_ptr count its owners with atomics.
extern const char __libc_single_threaded = 0;

// The operations of std::char_traits<wchar_t>.

size_t wcslen(const wchar_t *Text) {
  size_t Length = 0;
  while (Text[Length])
    ++Length;
  return Length;
}

const wchar_t *wmemchr(const wchar_t *Text, wchar_t C, size_t Count) {
  for (; Count; ++Text, --Count)
    if (*Text == C)
      return Text;
  return nullptr;
}

int wmemcmp(const wchar_t *Left, const wchar_t *Right, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    if (Left[I] != Right[I])
      return Left[I] < Right[I] ? -1 : 1;
  return 0;
}

wchar_t *wmemmove(wchar_t *To, const wchar_t *From, size_t Count) {
  __builtin_memmove(To, From, Count * sizeof(wchar_t));
  return To;
}
wchar_t *wmemcpy(wchar_t *To, const wchar_t *From, size_t Count) {
  return wmemmove(To, From, Count);
}

wchar_t *wmemset(wchar_t *To, wchar_t C, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    To[I] = C;
  return To;
}

} // extern "C"
