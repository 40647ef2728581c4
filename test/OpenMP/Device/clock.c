// omp_get_wtime follows the device's clock.
// REQUIRES: fp64
// RUN: %{clang} -O2 %s -o %t -Xoffload-linker --save-spirv=%t && %{run} --also=b580 %t
// Debian 12's spirv-val takes a module with the clock for a shader, and its
// ocloc refuses one, so neither checks the first module.

// A driver without a clock takes the second module, and there the call is refused.
// RUN: spirv-dis %t.1.spv | not grep -i 'clockKHR'
// RUN: %{cc} -O2 %s -o %t.without -Xoffload-linker --passes=omp-link,spirv-omit-clock
// RUN: %{run} --fails --check=WITHOUT %t.without
// WITHOUT: omp_get_wtime is not available on this device, whose driver lacks SPV_KHR_shader_clock

#include "Inputs/Check.h"

int main(void) {
  const double Wait = 0.02;
  double Tick = 0, Before = 0;
  // The first region builds the program.
#pragma omp target map(Tick)
  Tick = omp_get_wtick();
  EXPECT(Tick > 1e-10 && Tick < 1e-8, 1);

  Before = omp_get_wtime();
#pragma omp target parallel num_threads(4)
  for (double Start = omp_get_wtime(); omp_get_wtime() - Start < Wait;)
    ;
  // A busy machine can only make this longer.
  EXPECT(omp_get_wtime() - Before > 0.99 * Wait, 1);
  return finish();
}
