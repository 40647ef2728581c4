//===- IntegerRows.cpp - Integer functions --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rows.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

namespace zep::test {
namespace {

/// One lane's arguments.
struct Arguments {
  Type T;
  bool Signed;
  Wide X = 0, Y = 0, Z = 0;
};
using Function = Wide (*)(const Arguments &);
#define OF(Expression)                                                         \
  [](const Arguments &Given) -> Wide {                                         \
    [[maybe_unused]] auto [T, Signed, X, Y, Z] = Given;                        \
    return Expression;                                                         \
  }

struct IntegerRow {
  /// With a leading underscore, it stands for an s_ and a u_ instruction.
  std::string_view Name;
  size_t Operands;
  Function Exact;
  Function Domain = nullptr;
};

/// X * Y + Z, whose bits need no sign when the operands have none.
__uint128_t multiplyAdd(Wide X, Wide Y, Wide Z) {
  return __uint128_t(X) * Y + Z;
}

constexpr Function Within24Bits = OF(Type(false, 24).saturate(X, Signed) == X &&
                                     Type(false, 24).saturate(Y, Signed) == Y);

constexpr IntegerRow IntegerRows[] = {
    {"_abs", 1, OF(X < 0 ? -X : X)},
    {"_abs_diff", 2, OF(X < Y ? Y - X : X - Y)},
    {"_add_sat", 2, OF(T.saturate(X + Y, Signed))},
    {"_sub_sat", 2, OF(T.saturate(X - Y, Signed))},
    {"_hadd", 2, OF((X + Y) >> 1)},
    {"_rhadd", 2, OF((X + Y + 1) >> 1)},
    {"_clamp", 3, OF(std::clamp(X, Y, Z)), OF(Y <= Z)},
    {"_max", 2, OF(std::max(X, Y))},
    {"_min", 2, OF(std::min(X, Y))},
    {"_mul_hi", 2, OF(multiplyAdd(X, Y, 0) >> T.Bits)},
    {"_mad_hi", 3, OF((multiplyAdd(X, Y, 0) >> T.Bits) + Z)},
    {"_mad_sat", 3,
     OF(Signed ? T.saturate((X * Y) + Z, true)
               : std::min<__uint128_t>(multiplyAdd(X, Y, Z), T.wrap(-1)))},
    {"_mul24", 2, OF(X * Y), Within24Bits},
    {"_mad24", 3, OF((X * Y) + Z), Within24Bits},
    {"_upsample", 2, OF((X * (Wide(1) << T.Bits)) + T.wrap(Y))},
    {"clz", 1, OF(T.Bits - std::bit_width(uint64_t(X)))},
    {"ctz", 1, OF(X ? std::countr_zero(uint64_t(X)) : T.Bits)},
    {"popcount", 1, OF(std::popcount(uint64_t(X)))},
    {"rotate", 2, OF((X << Y % T.Bits) | X >> (T.Bits - Y % T.Bits))},
    {"bitselect", 3, OF((X & ~Z) | (Y & Z))},
    {"select", 3, OF((T.Lanes > 1 ? Z >> (T.Bits - 1) : Z) ? Y : X)},
};

void check(const IntegerRow &Row, const std::string &Name) {
  std::vector<Case> Cases;
  bool Widens = Name.ends_with("upsample");
  for (Type T : {I8, I8.with(16), I16, I16.with(3), I32, I32.with(4), I64,
                 I64.with(2)}) {
    if ((Widens && T.Bits == 64) || (Name.ends_with("24") && T.Bits != 32))
      continue;
    Cases.push_back({callOf(Name, Row.Operands),
                     makeInputs(std::vector(Row.Operands, T)),
                     {{false, T.Bits << Widens, T.Lanes}}});
  }
  // The two that choose take floats as well, and only move their bits.
  if (Name.ends_with("select"))
    for (Type T : {F16, F32.with(4), F64})
      Cases.push_back({callOf(Name, 3),
                       makeInputs({T, T, Name == "select" ? T.asInt() : T}),
                       {T}});
  ASSERT_NO_FATAL_FAILURE(evaluate(Cases));

  for (const Case &C : Cases)
    for (size_t I = 0; I < C.Result.Lanes.size(); ++I) {
      Arguments Given{C.Inputs[0].Of, Name.starts_with("s_")};
      Wide *Slots[] = {&Given.X, &Given.Y, &Given.Z};
      for (size_t Input = 0; Input < Row.Operands; ++Input)
        *Slots[Input] = Given.T.toInt(C.Inputs[Input].Lanes[I], Given.Signed);
      if (Row.Domain && !Row.Domain(Given))
        continue;
      ASSERT_EQ(C.Result.Lanes[I], C.Result.Of.wrap(Row.Exact(Given)))
          << Given.T.name() << " (" << int64_t(Given.X) << ", "
          << int64_t(Given.Y) << ", " << int64_t(Given.Z) << ")";
    }
}

} // namespace

void addIntegerRows(std::vector<Row> &Rows) {
  for (const IntegerRow &Row : IntegerRows) {
    std::string Stem(Row.Name);
    for (const std::string &Name : Stem.starts_with('_')
                                       ? std::vector{"s" + Stem, "u" + Stem}
                                       : std::vector{Stem})
      Rows.push_back({Name, [&Row, Name] { check(Row, Name); }});
  }
}

} // namespace zep::test
