//===- Bits.h - Fields of commands, descriptors and registers ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_BITS_H
#define OFFLOAD_SIMULATOR_BITS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

namespace offload::simulator {

using Words = llvm::ArrayRef<uint32_t>;

/// The field of \p Count bits that starts at bit \p Low.
constexpr uint32_t getBits(uint64_t Value, unsigned Low, unsigned Count = 1) {
  return Value >> Low & ((uint64_t(1) << Count) - 1);
}

/// The 64-bit field that starts at word \p Index.
inline uint64_t getQuad(Words All, unsigned Index) {
  return llvm::Make_64(All[Index + 1], All[Index]);
}

template <typename T> T loadAs(const void *From) {
  T Value;
  std::memcpy(&Value, From, sizeof(T));
  return Value;
}

template <typename T> void storeAs(void *To, T Value) {
  std::memcpy(To, &Value, sizeof(T));
}

/// Calls \p Visit with the number of each lane in \p Mask.
template <typename Fn> void forEachLane(uint32_t Mask, Fn Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(unsigned(llvm::countr_zero(Mask)));
}

inline std::string hex(uint64_t Value) {
  return "0x" + llvm::utohexstr(Value, /*LowerCase=*/true);
}

} // namespace offload::simulator

#endif
