//===- Check.h - Checks for programs that offload ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_OPENMP_DEVICE_CHECK_H
#define OFFLOAD_TEST_OPENMP_DEVICE_CHECK_H

#include <omp.h>
#include <stdio.h>

static int Checks, Failures;

/// For the host. Prints only what is wrong.
#define EXPECT(Value, Expected) expect(Value, Expected, #Value, __LINE__)

static inline void expect(long Value, long Expected, const char *Text,
                          int Line) {
  ++Checks;
  if (Value == Expected)
    return;
  printf("line %d: %s is %ld, not %ld\n", Line, Text, Value, Expected);
  ++Failures;
}

/// The exit status, which is 0 only if all was right and ran on a device.
static inline int finish(void) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  EXPECT(OnHost, 0);
  printf("%d of %d checks failed\n", Failures, Checks);
  return Failures != 0;
}

#endif
