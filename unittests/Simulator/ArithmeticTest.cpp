//===- ArithmeticTest.cpp - Arithmetic instructions against the host's ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

using namespace offload::test;

namespace {

/// An expression of A, B and C in OpenCL C, and its value by the host.
template <typename T> struct Row {
  std::string Expression;
  T (*Compute)(T A, T B, T C);
  /// In units of the last place.
  double Tolerance = 0;
};

#define BY_HOST(...)                                                           \
  []([[maybe_unused]] T A, [[maybe_unused]] T B, [[maybe_unused]] T C) -> T {  \
    return __VA_ARGS__;                                                        \
  }
/// For an expression that means the same in both languages.
#define BOTH(...) {#__VA_ARGS__, BY_HOST(__VA_ARGS__)}

using Wide = __int128_t;

/// Of the inputs, which the kernel has as N.
constexpr unsigned NumInputs = 320;

template <typename T> T clampTo(long double Value) {
  using Limits = std::numeric_limits<T>;
  return std::isnan(Value)
             ? 0
             : T(std::clamp<long double>(Value, Limits::min(), Limits::max()));
}

template <typename To> To convertRounding(int Mode, auto Value) {
  std::fesetround(Mode);
  volatile auto From = Value;
  volatile To Result = From;
  std::fesetround(FE_TONEAREST);
  return Result;
}

template <typename T> std::vector<T> getEdges() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>)
    return {0,
            1,
            2,
            7,
            31,
            64,
            T(-1),
            T(-5),
            Limits::min(),
            Limits::max(),
            Limits::max() / 2 + 1,
            T(0x8000'0000'8000'8081)};
  else
    return {0,       T(-0.),  1,     -1,          T(0.5),       T(2.5),
            T(-3.5), T(1e-3), 60000, T(INFINITY), T(-INFINITY), T(NAN)};
}

class ArithmeticTest : public Client {
protected:
  /// Runs all rows on each pair of edge values, and on random ones.
  template <typename T>
  void check(const std::string &Type, const std::vector<Row<T>> &Rows,
             const char *Options = "") {

    std::string Source =
        "typedef " + Type + " T;\n#define CONVERT(How) convert_" + Type +
        "##How\n"
        "KERNEL(global T *In, global T *Out) {\n"
        "size_t I = get_global_id(0), N = get_global_size(0);\n"
        "T A = In[I], B = In[N + I], C = In[2 * N + I];\n";
    for (const Row<T> &One : Rows)
      Source += "Out[I] = " + One.Expression + "; I += N;\n";

    std::span In = allocate<T>(3 * NumInputs),
              Out = allocate<T>(Rows.size() * NumInputs);
    std::mt19937_64 Random(Rows.size());
    for (T &Value : In)
      if constexpr (std::is_integral_v<T>)
        Value = int64_t(Random()) >> Random() % 64;
      else
        Value =
            T(std::ldexp(double(int64_t(Random())), int(Random() % 12) - 68));
    std::vector Edges = getEdges<T>();
    for (size_t I = 0; I < Edges.size() * Edges.size(); ++I)
      In[I] = Edges[I / Edges.size()],
      In[NumInputs + I] = Edges[I % Edges.size()];

    for (ze_kernel_handle_t Kernel : build(Source + "}", Options)) {
      std::ranges::fill(Out, 77);
      MUST(launch(Kernel, {NumInputs / 64, 1, 1}, {64, 1, 1}, In, Out));
      for (size_t R = 0; R < Rows.size(); ++R)
        for (size_t I = 0; I < NumInputs; ++I) {
          T A = In[I], B = In[NumInputs + I], C = In[2 * NumInputs + I];
          T Wanted = Rows[R].Compute(A, B, C), Got = Out[R * NumInputs + I];
          if (agree(Wanted, Got, Rows[R].Tolerance))
            continue;
          ADD_FAILURE() << Type << " " << Rows[R].Expression << " in "
                        << getWidth(Kernel) << " lanes of " << show(A) << ", "
                        << show(B) << ", " << show(C) << " is " << show(Got)
                        << ", not " << show(Wanted);
          break;
        }
    }
  }

  template <typename T> void checkIntegers(const std::string &Type) {
    using U = std::make_unsigned_t<T>;
    constexpr unsigned Bits = 8 * sizeof(T);
    check<T>(
        Type,
        {{"(ulong)A + B - C", BY_HOST(uint64_t(A) + B - C)},
         {"(ulong)A * B + C", BY_HOST(uint64_t(A) * B + C)},
         BOTH(B && B != (T)-1 ? A / B : 0),
         BOTH(B && B != (T)-1 ? A % B : 0),
         BOTH(A / 7),
         BOTH((A & B) | (~A & C)),
         BOTH(A ^ B ^ C),
         BOTH(A >> (B & (8 * sizeof(T) - 1))),
         {"A << (B & (8 * sizeof(T) - 1))",
          BY_HOST(uint64_t(A) << (B & (Bits - 1)))},
         BOTH((A >> 2) & 15),
         BOTH((A & ~(T)0x3C) | ((B & 15) << 2)),
         BOTH((A < B) + 2 * (A == B) + 4 * (A >= C)),
         BOTH(A > B ? C : B),
         BOTH((signed char)A + (unsigned short)B),
         {"min(A, max(B, C))", BY_HOST(std::min(A, std::max(B, C)))},
         {"abs(A)", BY_HOST(A < 0 ? -Wide(A) : A)},
         {"mul_hi(A, B)", BY_HOST(__uint128_t(A) * __uint128_t(B) >> Bits)},
         {"add_sat(A, B)", BY_HOST(clampTo<T>(Wide(A) + B))},
         // In 64 bits, Intel's library is wrong for 0 minus the least number,
         // and for the mean of the greatest with itself.
         {"sub_sat((T)(A | 1), B)", BY_HOST(clampTo<T>(Wide(A | 1) - B))},
         {"rhadd((T)(A & ~(T)2), B)", BY_HOST((Wide(A & ~T(2)) + B + 1) >> 1)},
         {"rotate(A, B)", BY_HOST(std::rotl(U(A), B & (Bits - 1)))},
         {"clz(A)", BY_HOST(std::countl_zero(U(A)))},
         {"ctz(A)", BY_HOST(std::countr_zero(U(A)))},
         {"popcount(A)", BY_HOST(std::popcount(U(A)))},
         {"convert_char_sat(A)", BY_HOST(clampTo<int8_t>(Wide(A)))},
         {"convert_uint_sat(A)", BY_HOST(clampTo<uint32_t>(Wide(A)))},
         {"CONVERT(_sat)((float)A * 1.5f)",
          BY_HOST(clampTo<T>(float(A) * 1.5f))},
         {"as_uint(convert_float_rtz(A))",
          BY_HOST(std::bit_cast<uint32_t>(
              convertRounding<float>(FE_TOWARDZERO, A)))},
         {"as_uint(convert_float_rtp(A))",
          BY_HOST(
              std::bit_cast<uint32_t>(convertRounding<float>(FE_UPWARD, A)))}});
  }

  /// The tolerances are those of the OpenCL specification.
  template <typename T> void checkFloats(const std::string &Type) {
    using Long = long double;
    check<T>(
        Type,
        {BOTH(A + B),
         BOTH(-A * B),
         BOTH(A < B ? C : A),
         BOTH((A == B) + 2 * (A != B) + 4 * (A >= B)),
         {"A / B", BY_HOST(A / B), sizeof(T) == 2},
         // The same in all lanes, which makes it scalar code.
         {"(T)N / 3", BY_HOST(T(NumInputs) / 3), sizeof(T) == 2},
         {"sqrt(A)", BY_HOST(T(std::sqrt(double(A)))), sizeof(T) == 2},
         {"fma(A, B, C)",
          BY_HOST(sizeof(T) == 4 ? std::fmaf(A, B, C)
                                 : std::fma(double(A), double(B), double(C)))},
         {"fmin(fabs(A), B) + 0",
          BY_HOST(std::fmin(std::fabs(double(A)), double(B)))},
         {"fmax(A, B) + 0", BY_HOST(std::fmax(double(A), double(B)))},
         {"floor(A)", BY_HOST(std::floor(double(A)))},
         {"ceil(A)", BY_HOST(std::ceil(double(A)))},
         {"trunc(A)", BY_HOST(std::trunc(double(A)))},
         {"rint(A)", BY_HOST(std::rint(double(A)))},
         {"convert_short_sat_rte(A)",
          BY_HOST(clampTo<int16_t>(std::rint(double(A))))},
         {"(half)A", BY_HOST(T(_Float16(A)))},
         {"convert_float_rtn(A)",
          BY_HOST(convertRounding<float>(FE_DOWNWARD, double(A)))},
         {"rsqrt(A)", BY_HOST(double(1 / std::sqrt(Long(A)))), 2},
         {"exp(A)", BY_HOST(double(std::exp(Long(A)))), 3},
         {"log2(A)", BY_HOST(double(std::log2(Long(A)))), 3},
         {"sin(A)", BY_HOST(double(std::sin(Long(A)))), 4},
         {"atan(A)", BY_HOST(double(std::atan(Long(A)))), 5},
         {"pow(A, B)", BY_HOST(double(std::pow(Long(A), Long(B)))), 16}},
        "-cl-fp32-correctly-rounded-divide-sqrt");
  }

private:
  template <typename T> static bool agree(T Wanted, T Got, double Tolerance) {
    if constexpr (std::is_integral_v<T>) {
      return Wanted == Got;
    } else {
      int Digits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
      int Least = sizeof(T) == 2 ? -14 : sizeof(T) == 4 ? -126 : -1022;
      double X = Wanted, Y = Got;
      if (X == Y || !std::isfinite(X))
        return X == Y || (std::isnan(X) && std::isnan(Y));
      return std::fabs(X - Y) <=
             std::ldexp(Tolerance, std::max(std::ilogb(X), Least) - Digits);
    }
  }

  template <typename T> static std::string show(T Value) {
    if constexpr (std::is_integral_v<T>)
      return std::to_string(Value);
    else
      return testing::PrintToString(double(Value));
  }
};

TEST_F(ArithmeticTest, Bytes) {
  checkIntegers<int8_t>("char");
  checkIntegers<uint8_t>("uchar");
}

TEST_F(ArithmeticTest, Shorts) {
  checkIntegers<int16_t>("short");
  checkIntegers<uint16_t>("ushort");
}

TEST_F(ArithmeticTest, Ints) {
  checkIntegers<int32_t>("int");
  checkIntegers<uint32_t>("uint");
}

TEST_F(ArithmeticTest, Longs) {
  checkIntegers<int64_t>("long");
  checkIntegers<uint64_t>("ulong");
}

TEST_F(ArithmeticTest, BitFields) {
  using T = uint32_t;
  check<T>("uint", {{"bitfield_extract_unsigned(A, B & 15, C & 15)",
                     BY_HOST(A >> (B & 15) & ((1 << (C & 15)) - 1))},
                    {"bitfield_extract_signed(A, B & 15, 5)",
                     BY_HOST(int32_t(A << (27 - (B & 15))) >> 27)},
                    {"bitfield_insert(A, B, C & 15, 7)",
                     BY_HOST((A & ~(127 << (C & 15))) | (B & 127) << (C & 15))},
                    {"bit_reverse(A)", BY_HOST(__builtin_bitreverse32(A))},
                    {"hadd(A, B)", BY_HOST((uint64_t(A) + B) / 2)}});
}

TEST_F(ArithmeticTest, DotProductsOfBytes) {
  using T = int32_t;
  static auto Dot = [](T A, T B, auto Byte) {
    int64_t Sum = 0;
    for (unsigned Low = 0; Low < 32; Low += 8)
      Sum += decltype(Byte)(A >> Low) * int8_t(B >> Low);
    return Sum;
  };
  check<T>("int",
           {{"dot(as_char4(A), as_char4(B))", BY_HOST(Dot(A, B, int8_t()))},
            {"dot_acc_sat(as_uchar4(A), as_char4(B), C)",
             BY_HOST(clampTo<T>(Dot(A, B, uint8_t()) + C))}});
}

TEST_F(ArithmeticTest, TheMathUnit) {
  using T = float;
  check<T>("float", {{"native_sin(A)", BY_HOST(std::sin(double(A))), 1},
                     {"native_cos(A)", BY_HOST(std::cos(double(A))), 1},
                     {"native_log2(A)", BY_HOST(std::log2(double(A))), 1},
                     {"native_exp2(A)", BY_HOST(std::exp2(double(A))), 1},
                     {"native_sqrt(A)", BY_HOST(std::sqrt(double(A))), 1},
                     {"native_recip(A)", BY_HOST(1. / A), 1},
                     BOTH(A - floor(A))});
}

TEST_F(ArithmeticTest, Halves) { checkFloats<_Float16>("half"); }

TEST_F(ArithmeticTest, Floats) { checkFloats<float>("float"); }

TEST_F(ArithmeticTest, Doubles) {
  if (!hasDoubles())
    GTEST_SKIP() << "the part has no FP64";
  checkFloats<double>("double");
}

TEST_F(ArithmeticTest, DenormalsAreKeptUnlessTheKernelFlushesThem) {
  using T = float;
  check<T>("float", {BOTH(A * 0x1p-140f)});
  check<T>(
      "float",
      {{"A * 0x1p-120f", BY_HOST(std::fabs(A) < 0x1p-6f ? 0 : A * 0x1p-120f)}},
      "-cl-denorms-are-zero");
}

} // namespace
