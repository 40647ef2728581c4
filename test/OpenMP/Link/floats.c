// A program without double gets a module without, even if it prints floats.
// Atomic additions of floats get a second module, for drivers that lack them.
//
// RUN: %{cc} -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %{run} --check=CHECK %t
// RUN: %{clang} -O0 -g %s -o %t -Xoffload-linker --save-spirv=%t
// RUN: %{run} --also=a770 --also=old --check=CHECK %t
//
// RUN: spirv-dis %t.0.spv | FileCheck %s --check-prefix=FIRST \
// RUN:   --implicit-check-not=Float64
// RUN: spirv-dis %t.1.spv | FileCheck %s --check-prefix=SECOND \
// RUN:   --implicit-check-not=Float64 --implicit-check-not=AddEXT
// FIRST: OpAtomicFAddEXT
// SECOND: OpAtomicCompareExchange

#include <omp.h>
#include <stdio.h>

int main(int Count, char **Words) {
  float Sum = 0;
#pragma omp target teams distribute parallel for map(Sum)
  for (int I = 0; I < 1000; ++I) {
#pragma omp atomic
    Sum += 0.75F;
#pragma omp atomic
    Sum -= 0.25F;
  }

  char Text[] = "mapped";
#pragma omp target map(to : Text)
  {
    printf("%.2f %lg on the %s\n", Sum, 1.5F,
           omp_is_initial_device() ? "host" : "device");
    // CHECK: 500.00 1.5 on the device
    printf("%lld %zu %llx %hhd 100%%lld\n", -5000000000LL * Count, sizeof Text,
           1ULL << 40, (signed char)-Count);
    // CHECK: -5000000000 7 10000000000 -1 100%lld
    printf(Count > 1 ? "%s\n" : "[%8s]\n", Count ? "chosen" : "other");
    // CHECK: [  chosen]
    printf("%s text\n", Text);
    // CHECK: mapped text
  }
}
