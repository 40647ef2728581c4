//===- Clock.cpp - omp_get_wtime and omp_get_wtick ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device counts the cycles of its cores, and the host gives their rate.
//
//===----------------------------------------------------------------------===//

#include "Errors.h"

using namespace omprt;

extern "C" {

[[gnu::visibility("protected")]] uint32_t __omp_rtl_clock_mhz;

/// In the module for drivers that lack this instruction, it gives 0.
uint64_t __spirv_ReadClockKHR(int Scope);

double omp_get_wtick() {
  if (!__omp_rtl_clock_mhz)
    fail("omp_get_wtime and omp_get_wtick are not available on this device, "
         "whose driver reports no clock rate; call them on the host");
  return 1e-6 / __omp_rtl_clock_mhz;
}

double omp_get_wtime() {
  uint64_t Cycles = __spirv_ReadClockKHR(SubgroupScope);
  if (!Cycles)
    fail("omp_get_wtime is not available on this device, whose driver lacks "
         "SPV_KHR_shader_clock; call it on the host");
  return double(Cycles) * omp_get_wtick();
}

} // extern "C"
