// What SPIR-V lacks, and the link step builds from what it has. The host and
// the device run the same code, and must agree.
//
// REQUIRES: fp64
// RUN: %{c++} -Wno-c99-designator -O2 %s -o %t && %{run} %t
// RUN: %{clang++} -Wno-c99-designator -O0 -g %s -o %t && %{run} %t

#include <cmath>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <omp.h>

#pragma omp begin declare target
struct Log {
  struct {
    int Line;
    uint64_t Exact;
    double Rounded;
  } Entries[160];
  int Count;

  void same(uint64_t Value, int Line = __builtin_LINE()) {
    Entries[Count++] = {Line, Value, 0};
  }
  void close(double Value, int Line = __builtin_LINE()) {
    Entries[Count++] = {Line, 0, Value};
  }
};

template <typename T> static void overflows(Log &L, T X, T Y) {
  T Result;
  L.same(__builtin_add_overflow(X, Y, &Result) + 2 * uint64_t(Result));
  L.same(__builtin_sub_overflow(X, Y, &Result) + 2 * uint64_t(Result));
  L.same(__builtin_mul_overflow(X, Y, &Result) + 2 * uint64_t(Result));
  L.same(__builtin_elementwise_add_sat(X, Y));
  L.same(__builtin_elementwise_sub_sat(X, Y));
}

static void integers(Log &L, uint64_t X, uint64_t Y) {
  overflows<int32_t>(L, X, Y);
  overflows<uint32_t>(L, X, Y);
  overflows<int64_t>(L, X, Y);
  overflows<uint64_t>(L, X, Y);
  // Mixed signs are checked in 65 bits.
  int64_t Mixed;
  L.same(__builtin_sub_overflow(X, int64_t(Y), &Mixed) + 2 * uint64_t(Mixed));
  L.same(__builtin_rotateleft64(X, Y) ^ __builtin_rotateright16(X, Y));
  L.same(__builtin_clzg(X, 64) << 16 | __builtin_ctzg(uint8_t(X), 8) << 8 |
         __builtin_popcountg(Y));
  L.same(__builtin_clzg(uint16_t(Y), 16));
  L.same(__builtin_bswap64(X) ^ __builtin_bitreverse32(Y));
  L.same((X > Y) - (X < Y));
}

struct [[gnu::packed]] Bits {
  int Small : 7;
  unsigned Next : 17;
  char Between;
  int64_t Low : 45;
  uint64_t Straddles : 50;
  int64_t High : 25;
};

[[gnu::noinline]] static void scramble(Bits &B, uint64_t X) {
  B.Small -= int(X & 15);
  B.Next *= 3;
  B.Low ^= int64_t(X);
  B.Straddles += X;
  B.High >>= 1;
}

static void bitFields(Log &L, uint64_t X) {
  Bits B{-3, 99999, 'x', -5, 7, -1000};
  scramble(B, X);
  L.same(B.Small * 1000000LL + B.Next + B.Between);
  L.same(B.Low);
  L.same(B.Straddles);
  L.same(B.High);
}

static void mathematics(Log &L, double X, float Y) {
  int Exponent = 0;
  double Whole = 0;
  float Sine = 0, Cosine = 0;
  L.same(std::fpclassify(X) << 8 | std::isnormal(Y) << 2 |
         std::signbit(X) << 1 | std::isnan(Y));
  L.same(__builtin_isfpclass(X, __FPCLASS_NEGZERO | __FPCLASS_POSSUBNORMAL |
                                    __FPCLASS_NEGNORMAL));
  L.close(__builtin_elementwise_minimum(X, double(Y)));
  L.close(std::frexp(X, &Exponent));
  L.close(std::ldexp(std::modf(X, &Whole), Exponent % 7) + Whole);
  L.close(__builtin_powi(X, 3 + (Exponent & 1)));
  L.same(std::lround(X) * 100 + std::lrint(X));
  L.close(std::remquo(X, 0.75, &Exponent));
  L.close(std::scalbln(std::cbrt(X), Exponent % 4));
  sincosf(Y, &Sine, &Cosine);
  L.close(Sine - 2 * Cosine);
  L.close(std::erf(Y) + std::hypot(Y, 2.0F) + std::exp2(Y) + std::fmod(X, 2));
}

static void memory(Log &L, uint64_t X) {
  unsigned char Bytes[64];
  uint32_t Words[40] = {};
  for (int I = 0; I < 64; ++I)
    Bytes[I] = I;
  std::memmove(Bytes + 3, Bytes, X % 32);
  std::memmove(Bytes + 30, Bytes + 31, X % 30);
  std::memset(Bytes + 60, int(X), X % 4);
  std::memcpy(Words + 1, Bytes, X % 64);
  std::memmove(Words + 2, Words, X % 16 * sizeof(uint32_t));
  // For this result clang writes a cast that LLVM misreads.
  uint64_t Hash = *static_cast<uint8_t *>(std::memset(Bytes + 59, 7, 1));
  for (unsigned char Byte : Bytes)
    Hash = Hash * 31 + Byte;
  for (uint32_t Word : Words)
    Hash = Hash * 31 + Word;
  L.same(Hash);
}

struct Triple {
  uint64_t Parts[3];
};

[[gnu::noinline]] static Triple spoil(Triple Copy, uint64_t X) {
  Copy.Parts[X % 3] = X;
  return Copy;
}

static uint64_t sum(int Count, ...) {
  va_list List, Again;
  va_start(List, Count);
  va_copy(Again, List);
  uint64_t Sum = va_arg(Again, int);
  for (int I = 0; I < Count; ++I)
    Sum += va_arg(List, int);
  Sum += uint64_t(va_arg(List, double));
  Sum += va_arg(List, Triple).Parts[2];
  va_end(Again);
  va_end(List);
  return Sum;
}

using Quad [[clang::ext_vector_type(4)]] = int;
[[gnu::noinline]] static Quad twist(Quad V) { return V.wzyx * V + (V > 2); }

static void arguments(Log &L, uint64_t X) {
  Triple Kept{{1, 2, 3}};
  Triple Spoilt = spoil(Kept, X);
  L.same(Kept.Parts[X % 3] + Spoilt.Parts[X % 3]);
  L.same(sum(2, 10, int(X & 255), 4.0, Kept));
  L.same(twist(Quad{1, 2, 3, int(X & 255)})[X % 4]);
}

struct Ring {
  const Ring *Next;
  const char *Name;
};
extern const Ring Second;
const Ring First{&Second, &"the first"[4]}, Second{&First, "second"};
const char *const Names[] = {"zero", nullptr, &"twenty-two"[7]};
/// More elements than one SPIR-V instruction holds.
const char Long[70001] = {1, 2, [70000] = 3};

static void variables(Log &L, uint64_t X) {
  const Ring *At = &First;
  for (uint64_t I = 0; I < X % 5; ++I)
    At = At->Next;
  L.same(At->Name[0]);
  L.same(Names[X % 3] ? Names[X % 3][1] : 0);
  L.same(Long[X % 2 * 70000]);
}

static void run(Log &L, uint64_t X, uint64_t Y, double Real, float Single) {
  integers(L, X, Y);
  bitFields(L, X);
  mathematics(L, Real, Single);
  memory(L, X);
  arguments(L, X);
  variables(L, X);
}
#pragma omp end declare target

static bool agree(uint64_t X, uint64_t Y, double Real, float Single) {
  Log Host{}, Device{};
  bool OnHost = true;
  run(Host, X, Y, Real, Single);
#pragma omp target map(Device, OnHost)
  {
    run(Device, X, Y, Real, Single);
    OnHost = omp_is_initial_device();
  }
  bool Agree = !OnHost && Host.Count == Device.Count;
  for (int I = 0; I < Host.Count; ++I) {
    auto [Line, Exact, Rounded] = Host.Entries[I];
    auto Got = Device.Entries[I];
    if (Got.Exact == Exact &&
        (std::fabs(Got.Rounded - Rounded) <= 1e-5 * std::fabs(Rounded) ||
         (std::isnan(Got.Rounded) && std::isnan(Rounded))))
      continue;
    printf("line %d with %lx: %lx and %g, not %lx and %g\n", Line, X, Got.Exact,
           Got.Rounded, Exact, Rounded);
    Agree = false;
  }
  return Agree;
}

/// SPIR-V has no atomics for these. Neighbours share a word.
static bool narrowAtomicsWork() {
  struct alignas(8) {
    uint8_t Up, Kept;
    int16_t Down;
    float Largest;
    double Product;
  } S{0, 7, 0, 0, 1};
#pragma omp target teams distribute parallel for map(S)
  for (int I = 0; I < 200; ++I) {
    float Mine = float(I);
#pragma omp atomic
    S.Up += 1;
#pragma omp atomic
    S.Down -= 3;
#pragma omp atomic compare
    S.Largest = S.Largest < Mine ? Mine : S.Largest;
#pragma omp atomic
    S.Product *= I % 20 ? 1 : 2;
#pragma omp atomic write
    S.Kept = 9;
  }
  return S.Up == 200 && S.Kept == 9 && S.Down == -600 && S.Largest == 199 &&
         S.Product == 1024;
}

int main() {
  bool Passed = narrowAtomicsWork();
  Passed &= agree(0, 0, -0.0, 0);
  Passed &= agree(47, 5, 2.5, -1.25F);
  Passed &= agree(~0ULL, 1ULL << 63, -1234.5678, NAN);
  Passed &= agree(INT64_MAX, 0x7fffffff, 1e-310, 1e-40F);
  Passed &= agree(0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0.3, 3);
  Passed &= agree(0x80000000, -3ULL, -7.5, 20);
  return !Passed;
}
