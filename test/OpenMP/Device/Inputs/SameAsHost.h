//===- SameAsHost.h - Compares a device with the host -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_OPENMP_DEVICE_SAMEASHOST_H
#define OFFLOAD_TEST_OPENMP_DEVICE_SAMEASHOST_H

#include "Check.h"

/// Folds `Value` into the checksum `Sum`.
#define MIX(Value) (Sum = Sum * 1000003 + (unsigned long)(Value))

/// Checks that `Function(Input)` has the host's result on the device, for 16
/// inputs from `First` on. `First` must not be a constant.
// clang-format off
#define SAME_AS_HOST(Function, First)                                          \
  do {                                                                         \
    unsigned long Got[16];                                                     \
    _Pragma("omp target parallel for num_threads(16) map(from : Got)")         \
    for (int I = 0; I < 16; ++I)                                               \
      Got[I] = Function((First) + I);                                          \
    for (int I = 0; I < 16; ++I)                                               \
      expect(Got[I], Function((First) + I), #Function, __LINE__);              \
  } while (0)
// clang-format on

#endif
