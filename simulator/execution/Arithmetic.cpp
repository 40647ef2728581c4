//===- Arithmetic.cpp - Integer and floating-point instructions -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An instruction reads all its lanes into arrays, computes, and writes those
// that are enabled. Signed overflow wraps here; see CMakeLists.txt.
//
//===----------------------------------------------------------------------===//

#include "common/Settings.h"
#include "execution/Operands.h"

using namespace llvm;

namespace offload::simulator {

namespace {

/// One instruction at work, with lanes of type Value.
template <typename Value> class Calculation {
public:
  Calculation(Thread &T, const Instruction &I, uint32_t Mask,
              uint32_t Predicate)
      : T(T), I(I), Mask(Mask), Predicate(Predicate), Count(bit_width(Mask)) {}

  void run();

private:
  static constexpr bool IsFloat = std::is_floating_point_v<Value>;

  /// Sets each lane of the result to a function of one to three sources.
  template <typename Fn> void apply(Fn Compute) {
    for (size_t Lane = 0; Lane < Count; ++Lane)
      if constexpr (std::is_invocable_v<Fn, Value>)
        Result[Lane] = Compute(A[Lane]);
      else if constexpr (std::is_invocable_v<Fn, Value, Value>)
        Result[Lane] = Compute(A[Lane], B[Lane]);
      else
        Result[Lane] = Compute(A[Lane], B[Lane], C[Lane]);
  }

  /// The lanes in which the instruction's condition holds for X and Y.
  uint32_t compare(const Value *X, const Value *Y) const;
  void select(uint32_t First);
  Operand getAccumulator(DataType Type) const;
  void flushDenormals(DataType Type, Value *Lanes) const;
  void setFlags(uint32_t Flags);
  bool computeShared();
  void computeInteger();
  void computeFloat();
  void finish();

  Thread &T;
  const Instruction &I;
  const uint32_t Mask, Predicate;
  const unsigned Count;
  Value A[MaxLanes], B[MaxLanes], C[MaxLanes], Result[MaxLanes];
  static constexpr Value Zeros[MaxLanes] = {};
};

} // namespace

template <typename Value>
uint32_t Calculation<Value>::compare(const Value *X, const Value *Y) const {
  auto Where = [&](auto Holds) {
    uint32_t Lanes = 0;
    for (unsigned Lane = 0; Lane < Count; ++Lane)
      Lanes |= uint32_t(Holds(X[Lane], Y[Lane])) << Lane;
    return Lanes;
  };
  switch (I.Test) {
  case Condition::Eq:
    return Where(std::equal_to());
  case Condition::Ne:
  case Condition::Overflow:
    return Where(std::not_equal_to());
  case Condition::Gt:
    return Where(std::greater());
  case Condition::Ge:
    return Where(std::greater_equal());
  case Condition::Lt:
    return Where(std::less());
  case Condition::Le:
    return Where(std::less_equal());
  case Condition::Unordered:
    return Where([](double P, double Q) { return std::isunordered(P, Q); });
  case Condition::EarlyOut:
    return ~0u;
  case Condition::None:
    // A workaround for Xe-HPC is a `csel` between equal sources.
    return 0;
  }
  llvm_unreachable("all conditions are covered");
}

template <typename Value> void Calculation<Value>::select(uint32_t First) {
  for (unsigned Lane = 0; Lane < Count; ++Lane)
    Result[Lane] = First >> Lane & 1 ? A[Lane] : B[Lane];
}

/// The implicit accumulator, whose lanes lie as those of the result do.
template <typename Value>
Operand Calculation<Value>::getAccumulator(DataType Type) const {
  unsigned Start = I.Result.Form == Operand::Direct ? I.Result.Offset : 0;
  return {.Form = Operand::Direct,
          .Type = Type,
          .Stride = I.Result.Stride,
          .Offset =
              int32_t(reg::Accumulator + Start % getPart().Arch.RegisterBytes)};
}

template <typename Value>
void Calculation<Value>::flushDenormals(DataType Type, Value *Lanes) const {
  using enum DataType;
  // Bits of the control register keep the denormals of each type.
  unsigned Keep = Type == DF ? 6 : Type == F ? 7 : 10;
  if (!isFloat(Type) || Type == BF ||
      getBits(T.get<uint32_t>(reg::Control), Keep))
    return;
  double Least = Type == DF ? 0x1p-1022 : Type == F ? 0x1p-126 : 0x1p-14;
  for (Value &X : MutableArrayRef(Lanes, Count))
    if (std::fabs(X) < Least)
      X = std::copysign(0, X);
}

template <typename Value> void Calculation<Value>::setFlags(uint32_t Flags) {
  uint32_t Old = T.get<uint32_t>(I.ConditionFlag);
  T.set(I.ConditionFlag, (Old & ~(Mask << I.FirstLane)) | (Flags & Mask)
                                                              << I.FirstLane);
}

/// Computes what integers and floats do alike. False for any other opcode.
template <typename Value> bool Calculation<Value>::computeShared() {
  switch (I.Op) {
  case Opcode::Mov:
  case Opcode::Movi:
    apply(std::identity());
    return true;
  case Opcode::Add:
    apply(std::plus<Value>());
    return true;
  case Opcode::Mul:
  case Opcode::Macl:
    apply(std::multiplies<Value>());
    return true;
  case Opcode::Mac:
    readOperand(T, getAccumulator(I.Result.Type), Count, C);
    std::swap(A, C);
    [[fallthrough]];
  case Opcode::Mad:
    if constexpr (IsFloat)
      apply([](Value X, Value Y, Value Z) { return std::fma(Y, Z, X); });
    else
      apply([](Value X, Value Y, Value Z) { return X + Y * Z; });
    return true;
  case Opcode::Csel:
    select(compare(C, Zeros));
    return true;
  case Opcode::Sel:
    select(I.Test == Condition::None ? Predicate : compare(A, B));
    // As minimum and maximum it avoids NaN, and orders the two zeros.
    if constexpr (IsFloat)
      for (unsigned Lane = 0; Lane < Count && I.Test != Condition::None;
           ++Lane) {
        if (std::isnan(B[Lane]))
          Result[Lane] = A[Lane];
        else if (A[Lane] == B[Lane])
          Result[Lane] = std::signbit(A[Lane]) == (I.Test == Condition::Lt)
                             ? A[Lane]
                             : B[Lane];
      }
    return true;
  default:
    return false;
  }
}

template <typename Value> void Calculation<Value>::computeInteger() {
  const unsigned Bits = 8 * getSize(I.Sources[0].Type);
  const uint64_t Ones = maxUIntN(Bits);
  const unsigned Shifts = Bits == 64 || getSize(I.Result.Type) == 8 ? 63 : 31;
  // Leaves a second result in the accumulator. It has no source modifiers.
  auto Accumulate = [&](auto Compute) {
    apply(Compute);
    writeOperand(T, getAccumulator(DataType::UD), Mask, Result);
  };
  auto Rotate = [&](uint64_t X, unsigned Left) {
    Left %= Bits;
    return Left ? X << Left | (X & Ones) >> (Bits - Left) : X;
  };

  switch (I.Op) {
  case Opcode::Add3:
    return apply([](Value X, Value Y, Value Z) { return X + Y + Z; });
  case Opcode::Avg:
    return apply([](Value X, Value Y) { return (X + Y + 1) >> 1; });
  case Opcode::Dp4a:
    return apply([&](Value Sum, Value X, Value Y) {
      auto GetByte = [&](unsigned Source, Value Word, unsigned Low) -> int {
        return isSigned(I.Sources[Source].Type) ? int8_t(Word >> Low)
                                                : uint8_t(Word >> Low);
      };
      for (unsigned Low = 0; Low < 32; Low += 8)
        Sum += GetByte(1, X, Low) * GetByte(2, Y, Low);
      return Sum;
    });
  case Opcode::Addc:
    Accumulate([](uint32_t X, uint32_t Y) { return X + Y < X; });
    return apply(std::plus<Value>());
  case Opcode::Subb:
    Accumulate([](uint32_t X, uint32_t Y) { return X < Y; });
    return apply(std::minus<Value>());
  case Opcode::Mach:
    // The hardware finishes a product that a `mul` of the same operands began.
    Accumulate(std::multiplies<Value>());
    return apply([](Value X, Value Y) { return __int128_t(X) * Y >> 32; });
  case Opcode::Not:
    return apply(std::bit_not<Value>());
  case Opcode::And:
    return apply(std::bit_and<Value>());
  case Opcode::Or:
    return apply(std::bit_or<Value>());
  case Opcode::Xor:
    return apply(std::bit_xor<Value>());
  case Opcode::Bfn:
    return apply([Table = I.Table](Value X, Value Y, Value Z) {
      Value Bitwise = 0;
      for (unsigned Row = 0; Row < 8; ++Row)
        Bitwise |= -Value(Table >> Row & 1) & (Row & 1 ? X : ~X) &
                   (Row & 2 ? Y : ~Y) & (Row & 4 ? Z : ~Z);
      return Bitwise;
    });
  case Opcode::Shl:
    return apply([&](Value X, Value Y) { return X << (Y & Shifts); });
  case Opcode::Shr:
    return apply([&](Value X, Value Y) { return (X & Ones) >> (Y & Shifts); });
  case Opcode::Asr:
    // Narrow unsigned sources have been widened, and have no sign.
    return apply([&](Value X, Value Y) {
      return (Bits >= 32 ? SignExtend64(X, Bits) : X) >> (Y & Shifts);
    });
  case Opcode::Rol:
    return apply([&](Value X, Value Y) { return Rotate(X, Y); });
  case Opcode::Ror:
    return apply([&](Value X, Value Y) { return Rotate(X, -Y); });
  case Opcode::Lzd:
    return apply([](uint32_t X) { return countl_zero(X); });
  case Opcode::Fbl:
    return apply([](uint32_t X) { return X ? countr_zero(X) : -1; });
  case Opcode::Fbh:
    return apply([](Value X) {
      uint32_t Magnitude = X < 0 ? ~X : X;
      return Magnitude ? countl_zero(Magnitude) : -1;
    });
  case Opcode::Cbit:
    return apply([&](uint32_t X) { return popcount(X & Ones); });
  case Opcode::Bfrev:
    return apply([](uint32_t X) { return reverseBits(X); });
  case Opcode::Bfi1:
    return apply([](uint32_t Width, uint32_t Low) {
      return maskTrailingOnes<uint32_t>(Width % 32) << Low % 32;
    });
  case Opcode::Bfi2:
    return apply([](uint32_t Field, uint32_t New, uint32_t Old) {
      return Field ? (New << countr_zero(Field) & Field) | (Old & ~Field) : Old;
    });
  case Opcode::Bfe:
    return apply([&](uint32_t Width, uint32_t Low, uint32_t X) -> int64_t {
      Width = std::min(Width % 32, 32 - Low % 32);
      uint32_t Field = getBits(X, Low % 32, Width);
      return isSigned(I.Result.Type) ? SignExtend64(Field, Width) : Field;
    });
  default:
    T.Kernel->stopAt("this instruction on integers");
  }
}

/// Gives the mathematical functions more precision than hardware has.
template <typename Value> void Calculation<Value>::computeFloat() {
  switch (I.Op) {
  case Opcode::Frc:
    return apply([](Value X) { return X - std::floor(X); });
  case Opcode::Rndd:
    return apply([](Value X) { return std::floor(X); });
  case Opcode::Rndu:
    return apply([](Value X) { return std::ceil(X); });
  case Opcode::Rndz:
    return apply([](Value X) { return std::trunc(X); });
  case Opcode::Rnde:
    return apply([](Value X) { return roundeven(X); });
  case Opcode::Inverse:
    return apply([](Value X) { return 1 / X; });
  case Opcode::Log:
    return apply([](Value X) { return std::log2(X); });
  case Opcode::Exp:
    return apply([](Value X) { return std::exp2(X); });
  case Opcode::Sin:
    return apply([](Value X) { return std::sin(X); });
  case Opcode::Cos:
    return apply([](Value X) { return std::cos(X); });
  case Opcode::InverseRoot:
    return apply([](double X) { return 1 / std::sqrt(X); });
  // The two macros begin a correctly rounded result. They finish it here, and
  // their early-out flag has the kernel skip its refinement.
  case Opcode::RootMacro:
  case Opcode::Root:
    return apply([](Value X) { return std::sqrt(X); });
  case Opcode::DivideMacro:
    return apply(std::divides<Value>());
  default:
    T.Kernel->stopAt("this instruction on floats");
  }
}

/// Writes the result, and the flags that describe it.
template <typename Value> void Calculation<Value>::finish() {
  if constexpr (IsFloat)
    flushDenormals(I.Result.Type, Result);
  if (I.Saturates && isFloat(I.Result.Type))
    for (Value &X : MutableArrayRef(Result, Count))
      X = X > 0 ? std::min<Value>(X, 1) : 0;
  if constexpr (std::is_same_v<Value, __int128_t>)
    I.Saturates ? writeOperand</*Saturate=*/true>(T, I.Result, Mask, Result)
                : writeOperand(T, I.Result, Mask, Result);
  else
    writeOperand(T, I.Result, Mask, Result);

  bool HasSecondResult =
      I.Op == Opcode::Addc || I.Op == Opcode::Subb || I.Op == Opcode::Mach;
  if (I.WritesAccumulator && !HasSecondResult)
    writeOperand(T, getAccumulator(I.Result.Type), Mask, Result);

  if (I.Test == Condition::None || I.Op == Opcode::Sel || I.Op == Opcode::Csel)
    return;
  // The condition sees the value in the result's type.
  withElementType(I.Result.Type, [&]<typename Element>(Element) {
    for (unsigned Lane = 0; Lane < Count; ++Lane)
      A[Lane] = Value(I.Saturates ? convert<Element, true>(Result[Lane])
                                  : convert<Element, false>(Result[Lane]));
  });
  setFlags(compare(A, I.Test == Condition::Overflow ? Result : Zeros));
}

template <typename Value> void Calculation<Value>::run() {
  Value *Sources[] = {A, B, C};
  for (unsigned Index = 0; Index < I.NumSources; ++Index) {
    readOperand(T, I.Sources[Index], Count, Sources[Index]);
    if constexpr (IsFloat)
      flushDenormals(I.Sources[Index].Type, Sources[Index]);
  }

  if (I.Op == Opcode::Cmp) {
    uint32_t Flags = compare(A, B);
    setFlags(Flags);
    if (I.Result.Form == Operand::Null)
      return;
    int32_t Truth[MaxLanes];
    for (unsigned Lane = 0; Lane < Count; ++Lane)
      Truth[Lane] = -int32_t(Flags >> Lane & 1);
    Operand Bits = I.Result;
    Bits.Type = getBitsType(Bits.Type);
    return writeOperand(T, Bits, Mask, Truth);
  }

  if (!computeShared()) {
    if constexpr (IsFloat)
      computeFloat();
    else
      computeInteger();
  }
  finish();
}

void calculate(Thread &T, const Instruction &I, uint32_t Mask,
               uint32_t Predicate) {
  constexpr int Modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  unsigned Rounding =
      isFloat(I.Result.Type) ? getBits(T.get<uint32_t>(reg::Control), 4, 2) : 0;
  if (Rounding)
    std::fesetround(Modes[Rounding]);
  switch (I.RunsOn) {
  case Unit::Int32:
    Calculation<int32_t>(T, I, Mask, Predicate).run();
    break;
  case Unit::Int64:
    Calculation<int64_t>(T, I, Mask, Predicate).run();
    break;
  case Unit::Int128:
    Calculation<__int128_t>(T, I, Mask, Predicate).run();
    break;
  case Unit::Float:
    Calculation<float>(T, I, Mask, Predicate).run();
    break;
  case Unit::Double:
    Calculation<double>(T, I, Mask, Predicate).run();
    break;
  default:
    llvm_unreachable("not an arithmetic instruction");
  }
  if (Rounding)
    std::fesetround(FE_TONEAREST);
}

} // namespace offload::simulator
