// Unchanged programs under `offload-run --simulate`.
// REQUIRES: intel-driver
// RUN: %{clang} -O2 %s -o %t
//
// Each part is what it says, in any letter case, and a child sees it too.
// RUN: offload-run --simulate ' B580' -- sh -c llvm-offload-device-info > %t.all
// RUN: offload-run --simulate lunar-lake -- llvm-offload-device-info >> %t.all
// RUN: offload-run --simulate a770 -- llvm-offload-device-info >> %t.all
// RUN: offload-run --simulate max1550 -- llvm-offload-device-info >> %t.all
// RUN: offload-run --simulate max1550 --device 1 -- llvm-offload-device-info \
// RUN:   >> %t.all
// RUN: FileCheck %s --check-prefix=PARTS < %t.all
// PARTS: Name: Intel(R) Arc(TM) B580 Graphics
// PARTS: Name: Intel(R) Arc(TM) Graphics
// PARTS: Name: Intel(R) Arc(TM) A770 Graphics
// PARTS: Num Devices: 3
// PARTS-COUNT-2: {{^}}Name: Intel(R) Data Center GPU Max 1550
// PARTS: Num Devices: 2
//
// The summary names kernels. Each of 3 teams has 2 hardware threads.
// RUN: offload-run --simulate b580 --summary -- %t 2>&1 | FileCheck %s
// CHECK: offload-simulator: simulated b580, Intel's driver {{[0-9.]+}}, compiler {{[0-9.]+}}
// CHECK-NEXT: Launches SIMD Threads Instructions Barriers Kernel
// CHECK: 1 32 6 {{[1-9][0-9]+}} {{[1-9][0-9]*}} __omp_offloading_{{.*}}main
//
// Results do not depend on delays, and the program still finds its own file.
// RUN: env OFFLOAD_SIMULATOR_SEED=7 offload-run --simulate lunar-lake -- %t \
// RUN:   | FileCheck %s --check-prefix=RESULT
// RESULT: 192 threads of {{.*}}offload-run.c.tmp
//
// Nor do they on a sanitizer, which starts before the simulator does.
// RUN: %{clang} -O2 -Xarch_host -fsanitize=address %s -o %t.address
// RUN: env ASAN_OPTIONS=detect_leaks=0 offload-run --simulate b580 -- %t.address \
// RUN:   | FileCheck %s --check-prefix=RESULT
// RUN: echo 'int main() {}' | clang-22 -fsanitize=thread -xc - -o %t.thread
// RUN: offload-run --simulate b580 -- %t.thread
//
// RUN: not env OFFLOAD_SIMULATOR_SEED=x offload-run --simulate b580 -- %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEED
// SEED: OFFLOAD_SIMULATOR_SEED='x' is not valid; expected a whole number
// RUN: not env OFFLOAD_SIMULATOR_SYSTEM_MEMORY=On offload-run --simulate a770 \
// RUN:   -- %t 2>&1 | FileCheck %s --check-prefix=SYSTEM
// SYSTEM: a real a770 cannot use shared system memory

#include <stdio.h>
#include <unistd.h>

int main(void) {
  int Count = 0;
#pragma omp target teams num_teams(3) thread_limit(64) map(Count)
#pragma omp parallel num_threads(64)
  {
#pragma omp barrier
#pragma omp atomic
    ++Count;
  }
  char Self[4096] = "";
  if (readlink("/proc/self/exe", Self, sizeof(Self) - 1) < 0)
    return 1;
  printf("%d threads of %s\n", Count, Self);
}
