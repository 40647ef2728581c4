//===- Evaluator.h - Runs single SPIR-V instructions ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Kernels are assembled at run time, so a test can use instructions and types
// that clang never emits.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_UNITTESTS_EVALUATOR_H
#define OFFLOAD_UNITTESTS_EVALUATOR_H

#include <cfenv>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace zep::test {

/// 11 bits more precise than double.
using Real = long double;
using Wide = __int128;

/// A scalar or vector type. Values are held as the bits of each lane.
struct Type {
  bool IsFloat = false;
  unsigned Bits = 0, Lanes = 1;

  Type with(unsigned Count) const { return {IsFloat, Bits, Count}; }
  Type asInt() const { return {false, Bits, Lanes}; }
  /// Such as f32, or i8x4. Every module has the type under this name.
  std::string name() const;

  uint64_t wrap(Wide X) const { return uint64_t(X) & (~0ULL >> (64 - Bits)); }
  Wide toInt(uint64_t Lane, bool Signed) const;
  Wide saturate(Wide X, bool Signed) const;

  int precision() const { return Bits == 16 ? 11 : Bits == 32 ? 24 : 53; }
  int maxExponent() const { return (1 << (Bits - precision() - 1)) - 1; }
  Real ulp(Real X) const;
  Real decode(uint64_t Lane) const;
  uint64_t encode(Real X, int Rounding = FE_TONEAREST) const;
  /// In ulp of \p Exact. Infinite for a wrong NaN or a wrong sign of zero.
  Real error(uint64_t Lane, Real Exact) const;
};

constexpr Type I8{false, 8}, I16{false, 16}, I32{false, 32}, I64{false, 64};
constexpr Type F16{true, 16}, F32{true, 32}, F64{true, 64};

/// Lane after lane, and item after item.
struct Column {
  Type Of;
  std::vector<uint64_t> Lanes;
};

/// Columns for \p Types with as many lanes each: every pair of edge values,
/// and then random ones of all magnitudes. The same on every run.
std::vector<Column> makeInputs(const std::vector<Type> &Types);

struct Case {
  /// Defines $r, of type $R, from $a, $b and $c. May store through $p, a
  /// pointer to Stored. $i is the item's id, and $A points to all of $a. Any
  /// other id that starts with $ is the case's own.
  std::string Body;
  std::vector<Column> Inputs;
  Column Result;
  Column Stored = {I32};
  std::string Decorations;
};

/// Fills Result and Stored, with one work item for each element of Inputs[0].
void evaluate(std::span<Case> Cases);

/// A module with the capabilities, %std, %void and the types of Type::name,
/// each with %global_<name> and %bool_<lanes>.
std::vector<uint8_t> assembleModule(const std::string &Head,
                                    const std::string &Body);

} // namespace zep::test

#endif
