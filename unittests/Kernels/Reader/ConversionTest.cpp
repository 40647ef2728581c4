//===- ConversionTest.cpp - Conversions, rounded and saturated ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace zep::test {
namespace {

struct Rounding {
  const char *Name;
  int Mode;
  Real (*ToWhole)(Real);
};
constexpr Rounding Roundings[] = {{"RTE", FE_TONEAREST, nearbyintl},
                                  {"RTZ", FE_TOWARDZERO, truncl},
                                  {"RTP", FE_UPWARD, ceill},
                                  {"RTN", FE_DOWNWARD, floorl}};

constexpr std::initializer_list<Type> Ints = {I8, I16, I32, I64};
constexpr std::initializer_list<Type> Floats = {F16, F32, F64};
constexpr char Saturated[] = "\nOpDecorate $r SaturatedConversion";

/// Converts from each type of \p From to each of \p To, as scalars and vectors,
/// and calls \p Check with the types and each lane before and after.
template <typename Checker>
void convertAll(const std::string &Opcode, const std::string &Decorations,
                std::initializer_list<Type> From,
                std::initializer_list<Type> To, Checker Check) {
  std::vector<Case> Cases;
  for (Type Source : From)
    for (Type Target : To)
      for (unsigned Lanes : {1, 4})
        Cases.push_back({.Body = "$r = " + Opcode + " $R $a",
                         .Inputs = makeInputs({Source.with(Lanes)}),
                         .Result = {Target.with(Lanes)},
                         .Decorations = Decorations});
  ASSERT_NO_FATAL_FAILURE(evaluate(Cases));
  for (const Case &C : Cases)
    for (size_t I = 0; I < C.Result.Lanes.size(); ++I) {
      const Column &Input = C.Inputs[0];
      ASSERT_TRUE(
          Check(Input.Of, C.Result.Of, Input.Lanes[I], C.Result.Lanes[I]))
          << Opcode << " " << Input.Of.name() << " 0x" << std::hex
          << Input.Lanes[I] << " gave " << C.Result.Of.name() << " 0x"
          << C.Result.Lanes[I] << "\n"
          << Decorations;
    }
}

class Rounded : public testing::TestWithParam<size_t> {
protected:
  const Rounding &How = Roundings[GetParam()];
  const std::string Decoration =
      std::string("OpDecorate $r FPRoundingMode ") + How.Name;
};

TEST_P(Rounded, FloatToFloat) {
  convertAll("OpFConvert", Decoration, Floats, Floats,
             [&](Type From, Type To, uint64_t X, uint64_t Got) {
               uint64_t Exact = To.encode(From.decode(X), How.Mode);
               return To.error(Got, To.decode(Exact)) == 0;
             });
}

TEST_P(Rounded, IntegerToFloat) {
  for (bool Signed : {false, true})
    convertAll(Signed ? "OpConvertSToF" : "OpConvertUToF", Decoration, Ints,
               Floats, [&](Type From, Type To, uint64_t X, uint64_t Got) {
                 return Got == To.encode(From.toInt(X, Signed), How.Mode);
               });
}

TEST_P(Rounded, FloatToInteger) {
  for (bool Saturates : {false, true})
    for (bool Signed : {false, true})
      convertAll(Signed ? "OpConvertFToS" : "OpConvertFToU",
                 Decoration + (Saturates ? Saturated : ""), Floats, Ints,
                 [&](Type From, Type To, uint64_t X, uint64_t Got) {
                   Real Whole = How.ToWhole(From.decode(X));
                   if (std::isnan(Whole))
                     return !Saturates || Got == 0;
                   auto Exact = Wide(std::clamp(Whole, -0x1p70L, 0x1p70L));
                   Wide Fitted = To.saturate(Exact, Signed);
                   return Got == To.wrap(Fitted) ||
                          (!Saturates && Fitted != Exact);
                 });
}

INSTANTIATE_TEST_SUITE_P(Conversion, Rounded,
                         testing::Range<size_t>(0, std::size(Roundings)),
                         [](const auto &Info) {
                           return Roundings[Info.param].Name;
                         });

TEST(Conversion, IntegersWrapOrSaturate) {
  struct Row {
    const char *Opcode;
    bool FromSigned, ToSigned, Saturates;
  };
  for (Row R : {Row{"OpUConvert", false, false, false},
                Row{"OpSConvert", true, true, false},
                Row{"OpUConvert", false, false, true},
                Row{"OpSConvert", true, true, true},
                Row{"OpSatConvertSToU", true, false, true},
                Row{"OpSatConvertUToS", false, true, true}})
    convertAll(R.Opcode, R.Saturates ? Saturated : "", Ints, Ints,
               [&](Type From, Type To, uint64_t X, uint64_t Got) {
                 Wide Exact = From.toInt(X, R.FromSigned);
                 return Got == To.wrap(R.Saturates
                                           ? To.saturate(Exact, R.ToSigned)
                                           : Exact);
               });
}

} // namespace
} // namespace zep::test
