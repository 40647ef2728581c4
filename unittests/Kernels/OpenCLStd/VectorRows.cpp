//===- VectorRows.cpp - Geometry, shuffles, loads and stores --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rows.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace zep::test {
namespace {

using Vector = std::vector<Real>;

Real lengthOf(const Vector &X) {
  Real Sum = 0;
  for (Real Lane : X)
    Sum += Lane * Lane;
  return std::sqrt(Sum);
}

Vector length(const Vector &X, const Vector &) { return {lengthOf(X)}; }

Vector distance(const Vector &X, const Vector &Y) {
  Vector Difference;
  std::ranges::transform(X, Y, std::back_inserter(Difference), std::minus());
  return {lengthOf(Difference)};
}

Vector normalize(const Vector &X, const Vector &) {
  Vector Result = X;
  if (std::isinf(lengthOf(X)))
    for (Real &Lane : Result)
      Lane = std::copysign(Real(std::isinf(Lane)), Lane);
  if (Real Length = lengthOf(Result); Length != 0)
    for (Real &Lane : Result)
      Lane /= Length;
  return Result;
}

Vector cross(const Vector &X, const Vector &Y) {
  return {X[1] * Y[2] - X[2] * Y[1], X[2] * Y[0] - X[0] * Y[2],
          X[0] * Y[1] - X[1] * Y[0], 0};
}

struct GeometricRow {
  const char *Name;
  size_t Operands;
  Vector (*Exact)(const Vector &, const Vector &);
  /// The bound in ulp is Fixed + PerLane * lanes.
  Real Fixed, PerLane;
  /// Whether it is specified for all inputs, or only for moderate ones.
  bool Everywhere;
};
constexpr GeometricRow GeometricRows[] = {
    {"length", 1, length, 2.75, 0.5, true},
    {"distance", 2, distance, 2.5, 2, true},
    {"normalize", 1, normalize, 2, 1, true},
    {"fast_length", 1, length, 8191.5, 1, false},
    {"fast_distance", 2, distance, 8191.5, 2, false},
    {"fast_normalize", 1, normalize, 8192, 1, false},
    {"cross", 2, cross, 3, 0, false},
};

void verify(const GeometricRow &Row, const Case &C) {
  Type T = C.Inputs[0].Of;
  size_t Checked = 0, Outputs = C.Result.Of.Lanes;
  for (size_t Item = 0; Item < C.Result.Lanes.size() / Outputs; ++Item) {
    Vector Given[2];
    Real Largest = 0;
    bool Moderate = true;
    for (size_t I = 0; I < Row.Operands * T.Lanes; ++I) {
      Real X =
          T.decode(C.Inputs[I / T.Lanes].Lanes[Item * T.Lanes + I % T.Lanes]);
      Given[I / T.Lanes].push_back(X);
      Largest = std::max(Largest, std::abs(X));
      Moderate &= std::abs(X) > 0x1p-10 && std::abs(X) < 0x1p7;
    }
    if (!Row.Everywhere && !Moderate)
      continue;
    ++Checked;
    Vector Exact = Row.Exact(Given[0], Given[1]);
    for (size_t Lane = 0; Lane < Outputs; ++Lane) {
      uint64_t Got = C.Result.Lanes[Item * Outputs + Lane];
      // A cross product's error is bounded by that of its largest term.
      Real Error = Row.Exact == cross ? std::abs(T.decode(Got) - Exact[Lane]) /
                                            T.ulp(Largest * Largest)
                                      : T.error(Got, Exact[Lane]);
      ASSERT_LE(Error, T.Bits == 16 ? 1 : Row.Fixed + Row.PerLane * T.Lanes)
          << T.name() << testing::PrintToString(Given) << " gave "
          << T.decode(Got) << " for " << Exact[Lane];
    }
  }
  EXPECT_GT(Checked, 10U) << T.name();
}

void checkGeometric(const GeometricRow &Row) {
  std::vector<Case> Cases;
  bool Reduces = Row.Exact == length || Row.Exact == distance;
  for (Type Element : {F16, F32, F64})
    for (unsigned Lanes = Row.Exact == cross ? 3 : 1; Lanes <= 4; ++Lanes) {
      Type T = Element.with(Lanes);
      Case C{callOf(Row.Name, Row.Operands),
             makeInputs(std::vector(Row.Operands, T)),
             {Reduces ? Element : T}};
      // Some whole vectors of moderate values, which chance seldom gives.
      for (size_t I = 0; I < 240 * Row.Operands; ++I)
        C.Inputs[I / 240].Lanes.rbegin()[I % 240] =
            T.encode(9 * std::sin(I * I));
      Cases.push_back(C);
    }
  ASSERT_NO_FATAL_FAILURE(evaluate(Cases));
  for (const Case &C : Cases)
    verify(Row, C);
}

void checkShuffle(const std::string &Name, size_t Sources) {
  std::vector<Case> Cases;
  for (auto [From, Lanes] : {std::pair(I8.with(16), 16U),
                             {I16.with(2), 8},
                             {F32.with(4), 4},
                             {F64.with(8), 2}}) {
    std::vector<Type> Operands(Sources, From);
    Operands.push_back(From.asInt().with(Lanes));
    Case C{callOf(Name, Sources + 1), makeInputs(Operands), {From.with(Lanes)}};
    for (Column &Input : C.Inputs)
      Input.Lanes.erase(Input.Lanes.begin(),
                        Input.Lanes.end() - 128 * Input.Of.Lanes);
    Cases.push_back(C);
  }
  ASSERT_NO_FATAL_FAILURE(evaluate(Cases));
  for (const Case &C : Cases)
    for (size_t I = 0; I < C.Result.Lanes.size(); ++I) {
      size_t Lanes = C.Inputs[0].Of.Lanes, Item = I / C.Result.Of.Lanes;
      uint64_t Index = C.Inputs.back().Lanes[I];
      ASSERT_EQ(
          C.Result.Lanes[I],
          C.Inputs[Index / Lanes % Sources].Lanes[Item * Lanes + Index % Lanes])
          << C.Result.Of.name() << " lane " << I;
    }
}

struct TransferRow {
  const char *Name;
  bool IsHalf, IsVector;
  bool Aligned = false, Rounds = false;

  std::vector<Type> types() const {
    if (!IsVector)
      return {F32, F64};
    if (IsHalf)
      return {F32.with(2), F32.with(3), F32.with(16), F64.with(3)};
    return {I8.with(3), I16.with(16), F32.with(4), F16.with(2), I64.with(3)};
  }
  /// Where lane \p Index of a column of \p T is among the scalars in memory.
  size_t place(Type T, size_t Index) const {
    return Aligned && T.Lanes == 3 ? Index + Index / 3 : Index;
  }
};
constexpr TransferRow Loads[] = {{"vloadn", false, true},
                                 {"vload_half", true, false},
                                 {"vload_halfn", true, true},
                                 {"vloada_halfn", true, true, true}};
constexpr TransferRow Stores[] = {{"vstoren", false, true},
                                  {"vstore_half", true, false},
                                  {"vstore_half_r", true, false, false, true},
                                  {"vstore_halfn", true, true},
                                  {"vstore_halfn_r", true, true, false, true},
                                  {"vstorea_halfn", true, true, true},
                                  {"vstorea_halfn_r", true, true, true, true}};

void checkLoad(const TransferRow &Row) {
  std::vector<Case> Cases;
  for (Type T : Row.types()) {
    Case C{callOf(Row.Name, 0) + " $i $B " +
               (Row.IsVector ? std::to_string(T.Lanes) : ""),
           makeInputs({I8, Row.IsHalf ? F16 : T.with(1)}),
           {T}};
    std::ranges::reverse(C.Inputs[1].Lanes);
    C.Inputs[0].Lanes.resize(C.Inputs[1].Lanes.size() / std::bit_ceil(T.Lanes));
    Cases.push_back(C);
  }
  ASSERT_NO_FATAL_FAILURE(evaluate(Cases));
  for (const Case &C : Cases)
    for (size_t I = 0; I < C.Result.Lanes.size(); ++I) {
      Type T = C.Result.Of;
      uint64_t Source = C.Inputs[1].Lanes[Row.place(T, I)];
      if (Row.IsHalf)
        ASSERT_EQ(T.error(C.Result.Lanes[I], F16.decode(Source)), 0)
            << T.name();
      else
        ASSERT_EQ(C.Result.Lanes[I], Source) << T.name();
    }
}

void checkStore(const TransferRow &Row) {
  constexpr uint64_t Untouched = 0x5a;
  std::vector<std::pair<std::string, int>> Modes{{"", FE_TONEAREST}};
  if (Row.Rounds)
    Modes = {{"RTE", FE_TONEAREST},
             {"RTZ", FE_TOWARDZERO},
             {"RTP", FE_UPWARD},
             {"RTN", FE_DOWNWARD}};
  std::vector<Case> Cases;
  for (Type T : Row.types())
    for (const auto &Mode : Modes)
      Cases.push_back(
          {std::string("$none = OpExtInst %void %std ") + Row.Name +
               " $a $i $stored " + Mode.first + "\n$r = OpCopyObject $R $i",
           makeInputs({T}),
           {I64},
           {Row.IsHalf ? F16 : T.with(1), std::vector(4100, Untouched)}});
  ASSERT_NO_FATAL_FAILURE(evaluate(Cases));
  for (size_t N = 0; N < Cases.size(); ++N) {
    const Column &From = Cases[N].Inputs[0];
    std::vector<uint64_t> Got = Cases[N].Stored.Lanes;
    const auto &[ModeName, Mode] = Modes[N % Modes.size()];
    SCOPED_TRACE(From.Of.name() + " " + ModeName);
    for (size_t I = 0; I < From.Lanes.size(); ++I) {
      uint64_t Lane = std::exchange(Got[Row.place(From.Of, I)], Untouched);
      if (!Row.IsHalf) {
        ASSERT_EQ(Lane, From.Lanes[I]);
        continue;
      }
      Real X = From.Of.decode(From.Lanes[I]);
      ASSERT_EQ(F16.error(Lane, F16.decode(F16.encode(X, Mode))), 0) << X;
    }
    EXPECT_EQ(size_t(std::ranges::count(Got, Untouched)), Got.size());
  }
}

void checkPrefetch() {
  Case C{"$none = OpExtInst %void %std prefetch $A $i\n"
         "$r = OpLoad $R $ata",
         makeInputs({I32}),
         {I32}};
  evaluate({&C, 1});
  EXPECT_EQ(C.Result.Lanes, C.Inputs[0].Lanes);
}

} // namespace

void addVectorRows(std::vector<Row> &Rows) {
  for (const GeometricRow &Row : GeometricRows)
    Rows.push_back({Row.Name, [&] { checkGeometric(Row); }});
  for (const TransferRow &Row : Loads)
    Rows.push_back({Row.Name, [&] { checkLoad(Row); }});
  for (const TransferRow &Row : Stores)
    Rows.push_back({Row.Name, [&] { checkStore(Row); }});
  Rows.push_back({"shuffle", [] { checkShuffle("shuffle", 1); }});
  Rows.push_back({"shuffle2", [] { checkShuffle("shuffle2", 2); }});
  Rows.push_back({"prefetch", checkPrefetch});
}

} // namespace zep::test
