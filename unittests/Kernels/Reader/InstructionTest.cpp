//===- InstructionTest.cpp - Core instructions, one by one ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace zep::test {
namespace {

template <typename Number> struct Row {
  std::string Name;
  /// A Case::Body of $a and $b, without its "$r = " if it is one instruction.
  /// "$B" is a boolean type, whose value $r becomes 1 or 0.
  std::string Body;
  Number (*Exact)(Type, Number, Number);
  bool (*Domain)(Type, Number, Number) = nullptr;
};
#define OF(...)                                                                \
  []([[maybe_unused]] Type T, [[maybe_unused]] auto X,                         \
     [[maybe_unused]] auto Y) -> decltype(X) { return __VA_ARGS__; }
#define WHERE(...)                                                             \
  []([[maybe_unused]] Type T, [[maybe_unused]] auto X,                         \
     [[maybe_unused]] auto Y) -> bool { return __VA_ARGS__; }

/// X and Y are signed, and this is how unsigned instructions see them.
#define U(X) Wide(T.wrap(X))

constexpr auto Divisible =
    WHERE(Y != 0 && (Y != -1 || T.saturate(-X, true) == -X));
constexpr auto Shiftable = WHERE(Y >= 0 && Y < T.Bits);

std::string highHalf(const std::string &Opcode) {
  return "$pair = OpTypeStruct $R $R\n$both = " + Opcode +
         " $pair $a $b\n$r = OpCompositeExtract $R $both 1";
}
std::string bitField(const std::string &Start) {
  return "$at = OpConstant %i32 2\n$count = OpConstant %i32 5\n$r = " + Start +
         " $at $count";
}
std::string logical(const std::string &Opcode) {
  return "$x = OpSLessThan $B $a $b\n$y = OpULessThan $B $a $b\n$test = " +
         Opcode + " $B $x $y";
}

const Row<Wide> IntegerRows[] = {
    {"IAdd", "$R $a $b", OF(X + Y)},
    {"ISub", "$R $a $b", OF(X - Y)},
    {"IMul", "$R $a $b", OF(X * Y)},
    {"SNegate", "$R $a", OF(-X)},
    // These also divide by zero, which must not end the process.
    {"SDiv", "$R $a $b", OF(X / Y), Divisible},
    {"SRem", "$R $a $b", OF(X % Y), Divisible},
    {"SMod", "$R $a $b", OF((X % Y + Y) % Y), Divisible},
    {"UDiv", "$R $a $b", OF(U(X) / U(Y)), WHERE(Y != 0)},
    {"UMod", "$R $a $b", OF(U(X) % U(Y)), WHERE(Y != 0)},
    {"ShiftLeftLogical", "$R $a $b", OF(U(X) << Y), Shiftable},
    {"ShiftRightLogical", "$R $a $b", OF(U(X) >> Y), Shiftable},
    {"ShiftRightArithmetic", "$R $a $b", OF(X >> Y), Shiftable},
    {"BitwiseAnd", "$R $a $b", OF(X & Y)},
    {"BitwiseOr", "$R $a $b", OF(X | Y)},
    {"BitwiseXor", "$R $a $b", OF(X ^ Y)},
    {"Not", "$R $a", OF(~X)},
    {"BitCount", "$R $a", OF(std::popcount(T.wrap(X)))},
    {"BitReverse", "$R $a", OF(__builtin_bitreverse64(X) >> (64 - T.Bits))},
    {"BitFieldInsert", bitField("OpBitFieldInsert $R $a $b"),
     OF((X & ~124) | (Y & 31) << 2)},
    {"BitFieldUExtract", bitField("OpBitFieldUExtract $R $a"), OF(X >> 2 & 31)},
    {"BitFieldSExtract", bitField("OpBitFieldSExtract $R $a"),
     OF((X >> 2 & 15) - (X >> 2 & 16))},
    {"IAddCarry", highHalf("OpIAddCarry"), OF((U(X) + U(Y)) >> T.Bits)},
    {"ISubBorrow", highHalf("OpISubBorrow"), OF(U(X) < U(Y))},
    {"SMulExtended", highHalf("OpSMulExtended"), OF(X * Y >> T.Bits)},
    {"UMulExtended", highHalf("OpUMulExtended"),
     OF(__uint128_t(U(X)) * U(Y) >> T.Bits)},
    {"IEqual", "$B $a $b", OF(X == Y)},
    {"INotEqual", "$B $a $b", OF(X != Y)},
    {"SLessThan", "$B $a $b", OF(X < Y)},
    {"SLessThanEqual", "$B $a $b", OF(X <= Y)},
    {"SGreaterThan", "$B $a $b", OF(X > Y)},
    {"SGreaterThanEqual", "$B $a $b", OF(X >= Y)},
    {"ULessThan", "$B $a $b", OF(U(X) < U(Y))},
    {"ULessThanEqual", "$B $a $b", OF(U(X) <= U(Y))},
    {"UGreaterThan", "$B $a $b", OF(U(X) > U(Y))},
    {"UGreaterThanEqual", "$B $a $b", OF(U(X) >= U(Y))},
    {"LogicalAnd", logical("OpLogicalAnd"), OF(X < Y && U(X) < U(Y))},
    {"LogicalOr", logical("OpLogicalOr"), OF(X < Y || U(X) < U(Y))},
    {"LogicalEqual", logical("OpLogicalEqual"), OF((X < Y) == (U(X) < U(Y)))},
    {"LogicalNotEqual", logical("OpLogicalNotEqual"),
     OF((X < Y) != (U(X) < U(Y)))},
};

Real floorMod(Real X, Real Y) {
  Real Rest = std::fmod(X, Y);
  return Rest == 0               ? std::copysign(Rest, Y)
         : (Rest < 0) == (Y < 0) ? Rest
                                 : Rest + Y;
}

const Row<Real> FloatRows[] = {
    {"FAdd", "$R $a $b", OF(X + Y)},
    {"FSub", "$R $a $b", OF(X - Y)},
    {"FMul", "$R $a $b", OF(X * Y)},
    {"FDiv", "$R $a $b", OF(X / Y)},
    {"FRem", "$R $a $b", OF(std::fmod(X, Y))},
    {"FMod", "$R $a $b", OF(floorMod(X, Y))},
    {"FNegate", "$R $a", OF(-X)},
    {"IsNan", "$B $a", OF(std::isnan(X))},
    {"IsInf", "$B $a", OF(std::isinf(X))},
    {"IsFinite", "$B $a", OF(std::isfinite(X))},
    {"IsNormal", "$B $a",
     OF(std::isfinite(X) && std::ilogb(X) > -T.maxExponent())},
    {"SignBitSet", "$B $a", OF(std::signbit(X)), WHERE(!std::isnan(X))},
    {"Ordered", "$B $a $b", OF(!std::isunordered(X, Y))},
    {"Unordered", "$B $a $b", OF(std::isunordered(X, Y))},
    {"LessOrGreater", "$B $a $b", OF(X < Y || X > Y)},
    {"FOrdEqual", "$B $a $b", OF(X == Y)},
    {"FOrdNotEqual", "$B $a $b", OF(X < Y || X > Y)},
    {"FOrdLessThan", "$B $a $b", OF(X < Y)},
    {"FOrdLessThanEqual", "$B $a $b", OF(X <= Y)},
    {"FOrdGreaterThan", "$B $a $b", OF(X > Y)},
    {"FOrdGreaterThanEqual", "$B $a $b", OF(X >= Y)},
    {"FUnordEqual", "$B $a $b", OF(!(X < Y || X > Y))},
    {"FUnordNotEqual", "$B $a $b", OF(X != Y)},
    {"FUnordLessThan", "$B $a $b", OF(!(X >= Y))},
    {"FUnordLessThanEqual", "$B $a $b", OF(!(X > Y))},
    {"FUnordGreaterThan", "$B $a $b", OF(!(X <= Y))},
    {"FUnordGreaterThanEqual", "$B $a $b", OF(!(X < Y))},
};

template <typename Number> Case makeCase(const Row<Number> &R, Type T) {
  std::string Body = R.Body;
  if (Body.starts_with("$R") || Body.starts_with("$B"))
    Body = (Body[1] == 'R' ? "$r = Op" : "$test = Op") + R.Name + " " + Body;
  if (Body.find("$test") != std::string::npos) {
    Body += "\n$one = OpConstant %" + T.with(1).name() +
            " 1\n$no = OpConstantNull $R\n";
    Body += T.Lanes == 1 ? "$yes = OpCopyObject $R $one"
                         : "$yes = OpConstantComposite $R $one $one $one";
    Body += "\n$r = OpSelect $R $test $yes $no";
  }
  for (size_t At = 0; (At = Body.find("$B")) != std::string::npos;)
    Body.replace(At, 2, "%bool_" + std::to_string(T.Lanes));
  return {Body, makeInputs({T, T}), {T}};
}

/// Calls \p Check with each row's type, arguments and result, lane by lane.
template <typename Number, size_t N, typename Checker>
void checkRows(const Row<Number> (&Rows)[N], const std::vector<Type> &Types,
               Checker Check) {
  for (const Row<Number> &R : Rows) {
    std::vector<Case> Cases;
    Cases.reserve(Types.size());
    for (Type T : Types)
      Cases.push_back(makeCase(R, T));
    ASSERT_NO_FATAL_FAILURE(evaluate(Cases)) << R.Name;
    for (const Case &C : Cases)
      for (size_t I = 0; I < C.Result.Lanes.size(); ++I) {
        Type T = C.Result.Of;
        auto Input = [&](size_t Index) {
          uint64_t Lane = C.Inputs[Index].Lanes[I];
          return T.IsFloat ? Number(T.decode(Lane))
                           : Number(T.toInt(Lane, true));
        };
        if ((R.Domain && !R.Domain(T, Input(0), Input(1))) ||
            Check(T, C.Result.Lanes[I], R.Exact(T, Input(0), Input(1))))
          continue;
        ADD_FAILURE() << "Op" << R.Name << " " << T.name() << " ("
                      << Real(Input(0)) << ", " << Real(Input(1)) << ") gave 0x"
                      << std::hex << C.Result.Lanes[I];
        break;
      }
  }
}

TEST(Instruction, IntegerOnesAreExact) {
  checkRows(
      IntegerRows, {I8, I16.with(3), I32, I64},
      [](Type T, uint64_t Got, Wide Exact) { return Got == T.wrap(Exact); });
}

TEST(Instruction, FloatOnesAreCorrectlyRounded) {
  checkRows(FloatRows, {F16, F32.with(3), F64},
            [](Type T, uint64_t Got, Real Exact) {
              return T.error(Got, Exact) <= 0.5 + 0x1p-10;
            });
}

TEST(Instruction, CompositesAndPointersMoveTheRightLanes) {
  struct Example {
    const char *Body;
    std::vector<uint64_t> Wanted;
  };
  const Example Examples[] = {
      {"$r = OpVectorShuffle $R $a $b 7 0 5 2", {8, 1, 6, 3}},
      {"$x = OpCompositeExtract %i32 $b 3\n"
       "$r = OpCompositeInsert $R $x $a 1",
       {1, 8, 3, 4}},
      {"$x = OpCompositeExtract %i32 $a 1\n"
       "$y = OpVectorExtractDynamic %i32 $b $x\n"
       "$r = OpVectorInsertDynamic $R $a $y $x",
       {1, 2, 7, 4}},
      {"$x = OpVectorShuffle %i32x2 $a $b 4 5\n"
       "$y = OpCompositeExtract %i32 $a 3\n"
       "$r = OpCompositeConstruct $R $y $x $y",
       {4, 5, 6, 4}},
      {"$two = OpConstant %i32 2\n$array = OpTypeArray $R $two\n"
       "$struct = OpTypeStruct %i32 $array\n"
       "$x = OpCompositeConstruct $array $a $b\n"
       "$y = OpCompositeConstruct $struct $two $x\n"
       "$z = OpCompositeInsert $struct $two $y 1 1 0\n"
       "$r = OpCompositeExtract $R $z 1 1",
       {2, 6, 7, 8}},
      {"$x = OpBitcast %i64x2 $a\n$y = OpVectorShuffle %i64x2 $x $x 1 0\n"
       "$r = OpBitcast $R $y",
       {3, 4, 1, 2}},
      {"$three = OpConstant %i32 3\n"
       "$x = OpInBoundsAccessChain %global_i32 $A $three\n"
       "$y = OpBitcast %global_i32 $A\n$z = OpPtrDiff %i32 $x $y\n"
       "$size = OpSizeOf %i32 $A\n$value = OpLoad %i32 $x\n"
       "$r = OpCompositeConstruct $R $z $size $value $value",
       {3, 16, 4, 4}},
      {"OpCopyMemory $A $B\n$r = OpLoad $R $A", {5, 6, 7, 8}},
      {"$x = OpConvertUToF %f32x4 $a\n$y = OpConvertUToF %f32x4 $b\n"
       "$dot = OpDot %f32 $x $y\n$z = OpVectorTimesScalar %f32x4 $x $dot\n"
       "$r = OpConvertFToU $R $z",
       {70, 140, 210, 280}},
      // Two edges from one block, and a value that is defined further down.
      {"$x = OpCompositeExtract %i32 $a 1\nOpBranch $first\n"
       "$last = OpLabel\n$y = OpPhi $R $sum $first\nOpBranch $end\n"
       "$first = OpLabel\n$sum = OpIAdd $R $a $b\n"
       "OpSwitch $x $end 1 $last 2 $last\n"
       "$end = OpLabel\n$r = OpPhi $R $y $last $a $first",
       {6, 8, 10, 12}},
  };
  Type T = I32.with(4);
  std::vector<Case> Cases;
  for (const Example &E : Examples)
    Cases.push_back({E.Body, {{T, {1, 2, 3, 4}}, {T, {5, 6, 7, 8}}}, {T}});
  evaluate(Cases);
  for (size_t I = 0; I < Cases.size(); ++I)
    EXPECT_EQ(Cases[I].Result.Lanes, Examples[I].Wanted) << Examples[I].Body;
}

} // namespace
} // namespace zep::test

#undef U
