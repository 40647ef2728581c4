// Integers of more than 64 bits, and floating-point types that are only copied.
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: not %{clang} %{without}wide-types -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: '__int128'{{.*}} does not support it

#include "Inputs/SameAsHost.h"

#include <stdarg.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define MIX_WIDE(Value) (MIX(Value), MIX((Value) >> 64))

typedef unsigned __int128 Unsigned;

/// Has from 1 to 128 significant bits.
static NOINLINE Unsigned spread(int N) {
  return ((Unsigned)0x9e3779b97f4a7c15 << 64 | 0xf39cc0605cedc835) >>
         N * 37 % 128;
}

static unsigned long arithmetic(int N) {
  unsigned long Sum = 0;
  Unsigned X = spread(N), Y = spread(N + 5);
  __int128 Signed = N % 2 ? -(X / 2) : X / 2, Product;
  MIX_WIDE(X * Y - X);
  MIX_WIDE(X / Y);
  MIX_WIDE(Signed % (__int128)(Y >> 1 | 1));
  MIX(__builtin_mul_overflow(Signed, N, &Product));
  MIX_WIDE(Product);
  MIX(__builtin_clzg(X) + 200 * __builtin_ctzg(X << N * 5, 128) +
      40000 * __builtin_popcountg(X));
  switch ((Unsigned)(N % 3) << 64 | N % 2) {
  case 1:
    return Sum + 1;
  case (Unsigned)1 << 64 | 1:
    return Sum + 2;
  default:
    return Sum;
  }
}

static unsigned long conversions(int N) {
  unsigned long Sum = 0;
  // Only its lowest bit decides how this number is rounded.
  Unsigned Tie = ((Unsigned)1 << 100 | (Unsigned)1 << 76) + N % 2;
  float Values[] = {spread(N), Tie, -(__int128)(spread(N) / 2),
                    (__int128)(N - 3) * 3};
  for (int I = 0; I < 4; ++I) {
    unsigned Bits;
    memcpy(&Bits, &Values[I], sizeof Bits);
    MIX(Bits);
    MIX_WIDE((__int128)(Values[I] / 4));
  }
  return Sum;
}

static unsigned long oddWidths(int N) {
  unsigned long Sum = 0;
  _BitInt(7) Small = N * 19;
  unsigned _BitInt(65) Odd = spread(N);
  _BitInt(200) Large = (_BitInt(200))spread(N) * -1000000007 << N;
  struct {
    Unsigned Low : 70;
    __int128 High : 50;
  } volatile Fields = {spread(N), -N};
  MIX(Small / 3);
  MIX_WIDE(Odd * Odd);
  MIX(Large / 12345 >> 100);
  MIX(Fields.Low >> 10);
  MIX(Fields.High);
  return Sum;
}

static NOINLINE long double choose(int Which, ...) {
  va_list List;
  va_start(List, Which);
  long double First = va_arg(List, long double);
  __int128 Second = va_arg(List, __int128);
  int Third = va_arg(List, int);
  va_end(List);
  return Second >> 64 == Third ? First : Which % 2 ? 0.1L : -1e4000L;
}

static unsigned long copies(int N) {
  static const long double Table[] = {1.0L / 3, 2.0L / 7};
  long double Chosen = choose(N, Table[N % 2], (__int128)N << 64, N / 3 * 3);
  unsigned long Words[2] = {0};
  memcpy(Words, &Chosen, 10);
  return Words[0] + Words[1];
}

int main(int One, char **Words) {
  SAME_AS_HOST(arithmetic, One);
  SAME_AS_HOST(conversions, One);
  SAME_AS_HOST(oddWidths, One);
  SAME_AS_HOST(copies, One);

  __int128 Total = 1;
  __float128 Quad = 1.25, Copy = 0;
#pragma omp target teams distribute parallel for reduction(+ : Total) map(Copy)
  for (int I = 0; I < 100; ++I) {
    Total += (__int128)I << 62;
    if (I == 7)
      Copy = Quad;
  }
  EXPECT(Total >> 62, 4950);
  EXPECT(Copy == 1.25, 1);
  return finish();
}
