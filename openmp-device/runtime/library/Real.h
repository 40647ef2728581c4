//===- Real.h - One name for float and double functions ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_LIBRARY_REAL_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_LIBRARY_REAL_H

#include "Device.h"

#define REAL_FUNCTION(Name)                                                    \
  template <typename... Rest> INLINE auto Name(float X, Rest... More) {        \
    return __builtin_##Name##f(X, More...);                                    \
  }                                                                            \
  template <typename... Rest> INLINE auto Name(double X, Rest... More) {       \
    return __builtin_##Name(X, More...);                                       \
  }

/// The pass omp-define-library turns these into SPIR-V's instructions.
namespace omprt::real {
REAL_FUNCTION(asinh)
REAL_FUNCTION(atan2)
REAL_FUNCTION(cbrt)
REAL_FUNCTION(copysign)
REAL_FUNCTION(cos)
REAL_FUNCTION(cosh)
REAL_FUNCTION(erfc)
REAL_FUNCTION(exp)
REAL_FUNCTION(fabs)
REAL_FUNCTION(floor)
REAL_FUNCTION(fma)
REAL_FUNCTION(fmax)
REAL_FUNCTION(fmin)
REAL_FUNCTION(fmod)
REAL_FUNCTION(hypot)
REAL_FUNCTION(ilogb)
REAL_FUNCTION(ldexp)
REAL_FUNCTION(lgamma)
REAL_FUNCTION(log)
REAL_FUNCTION(log1p)
REAL_FUNCTION(nextafter)
REAL_FUNCTION(remainder)
REAL_FUNCTION(rint)
REAL_FUNCTION(sin)
REAL_FUNCTION(sinh)
REAL_FUNCTION(sqrt)
} // namespace omprt::real

#undef REAL_FUNCTION

#endif
