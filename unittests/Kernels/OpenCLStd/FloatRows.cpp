//===- FloatRows.cpp - Mathematical and common functions ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Bounds and edge cases are those of the OpenCL SPIR-V environment.
//
//===----------------------------------------------------------------------===//

#include "Rows.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>

namespace zep::test {
namespace {

constexpr Real Pi = std::numbers::pi_v<Real>;

/// One lane's arguments.
struct Arguments {
  Type T;
  Real X = 0, Y = 0, Z = 0;
};
using Function = Real (*)(const Arguments &);
#define OF(Expression)                                                         \
  [](const Arguments &Given) -> Real {                                         \
    [[maybe_unused]] auto [T, X, Y, Z] = Given;                                \
    return Expression;                                                         \
  }

struct FloatRow {
  const char *Name;
  /// The result, a colon, and the operands. f: the type under test; i: int;
  /// u: an integer as wide as f; F and I: a pointer that takes a second result.
  std::string_view Signature;
  /// In ulp; a half is correct rounding. For half, 1 is the most allowed.
  Real Bound;
  Function Exact;
  /// The second result. For an int, NaN stands for any.
  Function Stored = nullptr;
  /// Where the result is specified, if not everywhere.
  Function Domain = nullptr;
  /// If set, Bound counts ulp of this instead of the result's.
  Function Scale = nullptr;
};

Real sinPi(Real X) {
  Real Turn = std::remainder(X, 2);
  if (Turn == std::trunc(Turn))
    return std::copysign(0.0L, X);
  return std::sin(
      Pi * (std::abs(Turn) > 0.5 ? std::copysign(1.0L, Turn) - Turn : Turn));
}
Real cosPi(Real X) { return sinPi(0.5L - std::abs(std::remainder(X, 2))); }

Real powr(Real X, Real Y) {
  bool Undefined = !(X >= 0) || std::isnan(Y) || (X == 1 && std::isinf(Y)) ||
                   (Y == 0 && (X == 0 || std::isinf(X)));
  return Undefined ? NAN : std::pow(std::abs(X), Y);
}

Real rootn(Real X, Real N) {
  bool Odd = std::fmod(N, 2) != 0;
  if (N == 0 || (X < 0 && !Odd))
    return NAN;
  return std::copysign(std::pow(std::abs(X), 1 / N), Odd ? X : 1);
}

Real quotientBits(Real X, Real Y) {
  if (!std::isfinite(X) || !(std::abs(Y) > 0))
    return NAN;
  Real Low = std::fmod(X, 128 * Y);
  return std::fmod(std::round((Low - std::remainder(Low, Y)) / Y), 128);
}

Real gammaSign(Real X) {
  if (!std::isfinite(X))
    return NAN;
  return X > 0 ? 1 : X == std::floor(X) ? 0 : sinPi(X) > 0 ? 1 : -1;
}

Real fract(Type T, Real X) {
  if (X == 0 || !std::isfinite(X))
    return std::isnan(X) ? X : std::copysign(0.0L, X);
  return std::min(X - std::floor(X), 1 - T.ulp(0.5));
}

Real nextAfter(Type T, Real X, Real Y) {
  if (std::isnan(X) || std::isnan(Y) || X == Y)
    return X == Y ? Y : NAN;
  return T.decode(
      T.encode(std::nextafter(X, Y), X < Y ? FE_UPWARD : FE_DOWNWARD));
}

Real exponentOf(Real X) {
  int Exponent = 0;
  std::frexp(X, &Exponent);
  return std::isfinite(X) ? Exponent : 0;
}

Real smooth(Real T) { return T * T * (3 - 2 * T); }

bool isModerate(Real X) { return std::abs(X) > 0x1p-6 && std::abs(X) < 0x1p6; }

constexpr Function NotZeros = OF(X != 0 || Y != 0);
constexpr Function Moderate = OF(isModerate(X));
constexpr Function AllModerate =
    OF(isModerate(X) && isModerate(Y) && isModerate(Z));
constexpr Function BothModerate = OF(isModerate(X) && isModerate(Y));
constexpr Function Finite = OF(std::isfinite(X + Y) && (X != 0 || Y != 0));
constexpr Function Unit = OF(1);

// The specification sets no bound for lgamma, mad or the native functions.
// They are held to a loose one, so that a wrong formula still fails.
constexpr Function GammaScale = OF(std::max(std::abs(std::lgamma(X)), 8.0L));
constexpr Function SmallPowers = OF(isModerate(X) && std::abs(X) < 4);

constexpr FloatRow FloatRows[] = {
    {"acos", "f:f", 4, OF(std::acos(X))},
    {"acosh", "f:f", 4, OF(std::acosh(X))},
    {"acospi", "f:f", 5, OF(std::acos(X) / Pi)},
    {"asin", "f:f", 4, OF(std::asin(X))},
    {"asinh", "f:f", 4, OF(std::asinh(X))},
    {"asinpi", "f:f", 5, OF(std::asin(X) / Pi)},
    {"atan", "f:f", 5, OF(std::atan(X))},
    {"atan2", "f:ff", 6, OF(std::atan2(X, Y))},
    {"atanh", "f:f", 5, OF(std::atanh(X))},
    {"atanpi", "f:f", 5, OF(std::atan(X) / Pi)},
    {"atan2pi", "f:ff", 6, OF(std::atan2(X, Y) / Pi)},
    {"cbrt", "f:f", 2, OF(std::cbrt(X))},
    {"ceil", "f:f", 0, OF(std::ceil(X))},
    {"copysign", "f:ff", 0, OF(std::copysign(X, Y))},
    {"cos", "f:f", 4, OF(std::cos(X))},
    {"cosh", "f:f", 4, OF(std::cosh(X))},
    {"cospi", "f:f", 4, OF(cosPi(X))},
    {"erfc", "f:f", 16, OF(std::erfc(X))},
    {"erf", "f:f", 16, OF(std::erf(X))},
    {"exp", "f:f", 3, OF(std::exp(X))},
    {"exp2", "f:f", 3, OF(std::exp2(X))},
    {"exp10", "f:f", 3, OF(std::pow(10.0L, X))},
    {"expm1", "f:f", 3, OF(std::expm1(X))},
    {"fabs", "f:f", 0, OF(std::abs(X))},
    {"fdim", "f:ff", 0.5, OF(std::fdim(X, Y))},
    {"floor", "f:f", 0, OF(std::floor(X))},
    {"fma", "f:fff", 0.5, OF(std::fma(X, Y, Z))},
    {"fmax", "f:ff", 0, OF(std::fmax(X, Y)), nullptr, NotZeros},
    {"fmin", "f:ff", 0, OF(std::fmin(X, Y)), nullptr, NotZeros},
    {"fmod", "f:ff", 0, OF(std::fmod(X, Y))},
    {"fract", "f:fF", 0.5, OF(fract(T, X)), OF(std::floor(X))},
    {"frexp", "f:fI", 0, OF(std::ldexp(X, -int(exponentOf(X)))),
     OF(exponentOf(X))},
    {"hypot", "f:ff", 4, OF(std::hypot(X, Y))},
    {"ilogb", "i:f", 0,
     OF(X == 0             ? INT_MIN
        : std::isfinite(X) ? std::ilogb(X)
                           : INT_MAX)},
    {"ldexp", "f:fi", 0.5, OF(std::ldexp(X, int(Y)))},
    {"lgamma", "f:f", 16, OF(std::lgamma(X)), nullptr, nullptr, GammaScale},
    {"lgamma_r", "f:fI", 16, OF(std::lgamma(X)), OF(gammaSign(X)), nullptr,
     GammaScale},
    {"log", "f:f", 3, OF(std::log(X))},
    {"log2", "f:f", 3, OF(std::log2(X))},
    {"log10", "f:f", 3, OF(std::log10(X))},
    {"log1p", "f:f", 2, OF(std::log1p(X))},
    {"logb", "f:f", 0, OF(std::logb(X))},
    {"mad", "f:fff", 2, OF((X * Y) + Z), nullptr, AllModerate,
     OF(std::abs(X * Y) + std::abs(Z))},
    {"maxmag", "f:ff", 0,
     OF(std::abs(X) > std::abs(Y)   ? X
        : std::abs(Y) > std::abs(X) ? Y
                                    : std::fmax(X, Y)),
     nullptr, NotZeros},
    {"minmag", "f:ff", 0,
     OF(std::abs(X) < std::abs(Y)   ? X
        : std::abs(Y) < std::abs(X) ? Y
                                    : std::fmin(X, Y)),
     nullptr, NotZeros},
    {"modf", "f:fF", 0, OF(std::modf(X, &Y)), OF(std::trunc(X))},
    {"nan", "f:u", 0, OF(NAN)},
    {"nextafter", "f:ff", 0, OF(nextAfter(T, X, Y))},
    {"pow", "f:ff", 16, OF(std::pow(X, Y))},
    {"pown", "f:fi", 16, OF(std::pow(X, Y))},
    {"powr", "f:ff", 16, OF(powr(X, Y))},
    {"remainder", "f:ff", 0, OF(std::remainder(X, Y))},
    {"remquo", "f:ffI", 0, OF(std::remainder(X, Y)), OF(quotientBits(X, Y))},
    {"rint", "f:f", 0, OF(std::rint(X))},
    {"rootn", "f:fi", 16, OF(rootn(X, Y))},
    {"round", "f:f", 0, OF(std::round(X))},
    {"rsqrt", "f:f", 2, OF(1 / std::sqrt(X))},
    {"sin", "f:f", 4, OF(std::sin(X))},
    {"sincos", "f:fF", 4, OF(std::sin(X)), OF(std::cos(X))},
    {"sinh", "f:f", 4, OF(std::sinh(X))},
    {"sinpi", "f:f", 4, OF(sinPi(X))},
    {"sqrt", "f:f", 0.5, OF(std::sqrt(X))},
    {"tan", "f:f", 5, OF(std::tan(X))},
    {"tanh", "f:f", 5, OF(std::tanh(X))},
    {"tanpi", "f:f", 6, OF(sinPi(X) / cosPi(X))},
    {"tgamma", "f:f", 16, OF(std::tgamma(X))},
    {"trunc", "f:f", 0, OF(std::trunc(X))},

    {"half_cos", "f:f", 8192, OF(std::cos(X))},
    {"half_divide", "f:ff", 8192, OF(X / Y), nullptr, BothModerate},
    {"half_exp", "f:f", 8192, OF(std::exp(X))},
    {"half_exp2", "f:f", 8192, OF(std::exp2(X))},
    {"half_exp10", "f:f", 8192, OF(std::pow(10.0L, X))},
    {"half_log", "f:f", 8192, OF(std::log(X))},
    {"half_log2", "f:f", 8192, OF(std::log2(X))},
    {"half_log10", "f:f", 8192, OF(std::log10(X))},
    {"half_powr", "f:ff", 8192, OF(powr(X, Y))},
    {"half_recip", "f:f", 8192, OF(1 / X)},
    {"half_rsqrt", "f:f", 8192, OF(1 / std::sqrt(X))},
    {"half_sin", "f:f", 8192, OF(std::sin(X))},
    {"half_sqrt", "f:f", 8192, OF(std::sqrt(X))},
    {"half_tan", "f:f", 8192, OF(std::tan(X))},

    {"native_cos", "f:f", 8192, OF(std::cos(X)), nullptr, Moderate, Unit},
    {"native_divide", "f:ff", 8192, OF(X / Y), nullptr, BothModerate},
    {"native_exp", "f:f", 8192, OF(std::exp(X)), nullptr, SmallPowers},
    {"native_exp2", "f:f", 8192, OF(std::exp2(X)), nullptr, SmallPowers},
    {"native_exp10", "f:f", 8192, OF(std::pow(10.0L, X)), nullptr, SmallPowers},
    {"native_log", "f:f", 8192, OF(std::log(X)), nullptr, Moderate, OF(4)},
    {"native_log2", "f:f", 8192, OF(std::log2(X)), nullptr, Moderate, OF(4)},
    {"native_log10", "f:f", 8192, OF(std::log10(X)), nullptr, Moderate, Unit},
    {"native_powr", "f:ff", 8192, OF(std::pow(X, Y)), nullptr,
     OF(X > 0 && isModerate(X) && std::abs(Y) < 2)},
    {"native_recip", "f:f", 8192, OF(1 / X), nullptr, Moderate},
    {"native_rsqrt", "f:f", 8192, OF(1 / std::sqrt(X)), nullptr, Moderate},
    {"native_sin", "f:f", 8192, OF(std::sin(X)), nullptr, Moderate, Unit},
    {"native_sqrt", "f:f", 8192, OF(std::sqrt(X)), nullptr, Moderate},
    {"native_tan", "f:f", 8192, OF(std::tan(X)), nullptr, OF(std::abs(X) < 1),
     Unit},

    {"fclamp", "f:fff", 0, OF(std::fmin(std::fmax(X, Y), Z)), nullptr,
     OF(Y <= Z && Y != 0 && Z != 0)},
    {"degrees", "f:f", 2, OF(X * 180 / Pi)},
    {"fmax_common", "f:ff", 0, OF(std::max(X, Y)), nullptr, Finite},
    {"fmin_common", "f:ff", 0, OF(std::min(X, Y)), nullptr, Finite},
    {"mix", "f:fff", 4, OF(X + ((Y - X) * Z)), nullptr,
     OF(isModerate(X) && isModerate(Y) && Z >= 0 && Z <= 1),
     OF(std::abs(X) + std::abs(Y))},
    {"radians", "f:f", 2, OF(X * Pi / 180)},
    {"step", "f:ff", 0, OF(Y < X ? 0 : 1)},
    {"smoothstep", "f:fff", 8,
     OF(smooth(std::clamp((Z - X) / (Y - X), 0.0L, 1.0L))), nullptr,
     OF(isModerate(X) && isModerate(Y) && isModerate(Z) && X < Y), Unit},
    {"sign", "f:f", 0,
     OF(std::isnan(X) ? 0
        : X == 0      ? X
        : X > 0       ? 1
                      : -1)},
};

Real valueOf(const Column &C, size_t Index) {
  return C.Of.IsFloat ? C.Of.decode(C.Lanes[Index])
                      : Real(C.Of.toInt(C.Lanes[Index], true));
}

Real errorOf(const FloatRow &Row, const Column &Got, size_t Index, Real Exact,
             const Arguments &Given) {
  if (!Got.Of.IsFloat)
    return std::isnan(Exact) || valueOf(Got, Index) == Exact ? 0 : INFINITY;
  Real Error = Got.Of.error(Got.Lanes[Index], Exact);
  if (Row.Scale && std::isfinite(valueOf(Got, Index)) && std::isfinite(Exact))
    Error =
        std::abs(valueOf(Got, Index) - Exact) / Got.Of.ulp(Row.Scale(Given));
  return Error;
}

void verify(const FloatRow &Row, Type T, const Case &C) {
  // The reference itself is rounded, to 11 more bits than a double has.
  Real Bound = (T.Bits == 16 ? std::min(Row.Bound, 1.0L) : Row.Bound) + 0x1p-10;
  size_t Checked = 0, Wrong = 0;
  for (size_t I = 0; I < C.Result.Lanes.size(); ++I) {
    Arguments Given{T};
    Real *Slots[] = {&Given.X, &Given.Y, &Given.Z};
    for (size_t Input = 0; Input < C.Inputs.size(); ++Input)
      *Slots[Input] = valueOf(C.Inputs[Input], I);
    if (Row.Domain && Row.Domain(Given) == 0)
      continue;
    ++Checked;
    for (auto [Exact, Got] :
         {std::pair(Row.Exact, &C.Result), std::pair(Row.Stored, &C.Stored)}) {
      Real Error = Exact ? errorOf(Row, *Got, I, Exact(Given), Given) : 0;
      if (!(Error <= Bound) && ++Wrong <= 3)
        ADD_FAILURE() << std::hexfloat << T.name() << " (" << double(Given.X)
                      << ", " << double(Given.Y) << ", " << double(Given.Z)
                      << ") gave " << double(valueOf(*Got, I)) << " for "
                      << double(Exact(Given)) << std::defaultfloat << ": "
                      << Error << " ulp";
    }
  }
  EXPECT_EQ(Wrong, 0U) << T.name();
  EXPECT_GT(Checked, 100U) << T.name();
}

void check(const FloatRow &Row) {
  const Type Types[] = {F16, F16.with(2), F32, F32.with(3), F64, F64.with(4)};
  std::vector<Case> Cases;
  for (Type T : Types) {
    auto Decode = [&](char Code) {
      return std::tolower(Code) == 'f' ? T
             : Code == 'u'             ? T.asInt()
                                       : I32.with(T.Lanes);
    };
    std::vector<Type> Operands;
    for (char Code :
         Row.Signature.substr(2, Row.Signature.size() - 2 - !!Row.Stored))
      Operands.push_back(Decode(Code));
    Cases.push_back(
        {callOf(Row.Name, Operands.size()) + (Row.Stored ? " $p" : ""),
         makeInputs(Operands),
         {Decode(Row.Signature.front())},
         {Decode(Row.Signature.back())}});
  }
  ASSERT_NO_FATAL_FAILURE(evaluate(Cases));
  for (size_t I = 0; I < Cases.size(); ++I)
    verify(Row, Types[I], Cases[I]);
}

} // namespace

void verifyFloatResults(std::string_view Name, Type T, const Case &C) {
  const FloatRow *Row = std::ranges::find(FloatRows, Name, &FloatRow::Name);
  ASSERT_NE(Row, std::end(FloatRows));
  verify(*Row, T, C);
}

void addFloatRows(std::vector<Row> &Rows) {
  for (const FloatRow &Row : FloatRows)
    Rows.push_back({Row.Name, [&] { check(Row); }});
}

} // namespace zep::test
