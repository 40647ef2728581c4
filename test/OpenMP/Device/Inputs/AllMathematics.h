//===- AllMathematics.h - Calls every function of <math.h> --------*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_OPENMP_DEVICE_ALLMATHEMATICS_H
#define OFFLOAD_TEST_OPENMP_DEVICE_ALLMATHEMATICS_H

// NOLINTNEXTLINE(bugprone-reserved-identifier): for glibc's extensions.
#define _GNU_SOURCE
#include "Transcript.h"

#ifdef IN_DOUBLE
typedef double Real;
#define F(Name) Name
#define LOG_GAMMA lgamma_r
#else
typedef float Real;
#define F(Name) Name##f
#define LOG_GAMMA lgammaf_r
#endif

static void callAll(struct Transcript *Log, Real X, Real Y, int N) {
  CLOSE(F(acos)(X));
  CLOSE(F(acosh)(X));
  CLOSE(F(asin)(X));
  CLOSE(F(asinh)(X));
  CLOSE(F(atan)(X));
  CLOSE(F(atanh)(X));
  CLOSE(F(cbrt)(X));
  CLOSE(F(ceil)(X));
  CLOSE(F(cos)(X));
  CLOSE(F(cosh)(X));
  CLOSE(F(erf)(X));
  CLOSE(F(erfc)(X));
  CLOSE(F(exp)(X));
  CLOSE(F(exp10)(X));
  CLOSE(F(exp2)(X));
  CLOSE(F(expm1)(X));
  CLOSE(F(fabs)(X));
  CLOSE(F(floor)(X));
  CLOSE(F(j0)(X));
  CLOSE(F(j1)(X));
  CLOSE(F(lgamma)(X));
  CLOSE(F(log)(X));
  CLOSE(F(log10)(X));
  CLOSE(F(log1p)(X));
  CLOSE(F(log2)(X));
  CLOSE(F(logb)(X));
  CLOSE(F(nearbyint)(X));
  CLOSE(F(rint)(X));
  CLOSE(F(round)(X));
  CLOSE(F(roundeven)(X));
  CLOSE(F(significand)(X));
  CLOSE(F(sin)(X));
  CLOSE(F(sinh)(X));
  CLOSE(F(sqrt)(X));
  CLOSE(F(tan)(X));
  CLOSE(F(tanh)(X));
  CLOSE(F(tgamma)(X));
  CLOSE(F(trunc)(X));
  CLOSE(F(y0)(X));
  CLOSE(F(y1)(X));
  CLOSE(F(atan2)(X, Y));
  CLOSE(F(copysign)(X, Y));
  CLOSE(F(drem)(X, Y));
  CLOSE(F(fdim)(X, Y));
  CLOSE(F(fmax)(X, Y));
  CLOSE(F(fmaximum)(X, Y));
  CLOSE(F(fmaxmag)(X, Y));
  CLOSE(F(fmin)(X, Y));
  CLOSE(F(fminimum)(X, Y));
  CLOSE(F(fminmag)(X, Y));
  CLOSE(F(fmod)(X, Y));
  CLOSE(F(hypot)(X, Y));
  CLOSE(F(pow)(X, Y));
  CLOSE(F(remainder)(X, Y));
  CLOSE(F(fma)(X, Y, X));
  CLOSE(F(jn)(N, X));
  CLOSE(F(yn)(N, X));
  CLOSE(F(ldexp)(X, N));
  CLOSE(F(scalbn)(X, N));
  CLOSE(F(scalbln)(X, N));
  CLOSE(F(nan)(N ? "" : "1"));
  SAME(F(ilogb)(X));
  SAME(fpclassify(X));
  SAME(isinf(X) + 4 * !isnan(X) + 8 * !signbit(X) + 16 * !isnormal(X) +
       32 * isless(X, Y) + 64 * isunordered(X, Y) + 128 * F(__issignaling)(X));
  if (!isfinite(X))
    return;
  CLOSE((F(nextafter)(Y, X) - Y) * 0x1p52F);
  SAME((F(nextup)(Y) > Y) + (F(nextdown)(Y) < Y));
  SAME(F(lrint)(X) + 3 * F(llrint)(X) + 5 * F(lround)(X) + 7 * F(llround)(X));
  Real First, Second;
  int Whole;
  F(sincos)(X, &First, &Second);
  CLOSE(First - 2 * Second);
  CLOSE(F(modf)(X, &First));
  CLOSE(First);
  CLOSE(F(frexp)(X, &Whole));
  SAME(Whole);
  CLOSE(F(remquo)(X, Y, &Whole));
  SAME(Whole % 8);
  CLOSE(LOG_GAMMA(X, &Whole));
  SAME(Whole);
}

static void callAtPoints(struct Transcript *Log) {
  const Real Points[] = {0.75F,  -0.25F, 2.5F, -3.5F,    11.25F,    27,
                         1e-12F, 0,      -0.F, INFINITY, -INFINITY, NAN};
  for (int I = 0; I < 12; ++I)
    callAll(Log, Points[I], Points[(I + 2) % 5], I % 2 ? 3 * I : 2 - I);
}

#endif
