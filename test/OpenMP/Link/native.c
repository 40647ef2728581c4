// --offload-arch adds native code for each GPU, and keeps the SPIR-V.
//
// RUN: offload-cc -O2 -fopenmp --offload-arch=pvc,tgllp %s -o %t
// RUN: %t
// RUN: grep -a -o 'Intel(R) OpenCL Device Binary' %t | count 2
//
// Intel's driver loads and launches it without an error. Its simulated device
// runs nothing, hence the `not`.
// RUN: %{intel} ProductFamilyOverride=tgllp not %t 2>&1 | count 0
//
// RUN: %{clang} --offload-arch=pvc %s -o %t
// RUN: %t
// RUN: grep -a -o 'Intel(R) OpenCL Device Binary' %t | count 1
//
// RUN: not %{clang} -Xoffload-linker --offload-arch=pdp11 %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: ocloc cannot build the device code for 'pdp11'

#include <omp.h>

int main(void) {
  int OnHost = 1;
#pragma omp target map(OnHost)
  OnHost = omp_is_initial_device();
  return OnHost;
}
