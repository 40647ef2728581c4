// What an OMPT tool hears, and what offload-run shows.
// RUN: clang-22 -shared -fPIC %S/Inputs/tool.c -o %t.so
// RUN: %{clang} -O1 %s -o %t
// RUN: env OMP_TOOL_LIBRARIES=%t.so TOOL=plain %t | FileCheck %s --check-prefixes=CHECK,OURS
// RUN: env OMP_TOOL_LIBRARIES=%t.so TOOL=emi %t | FileCheck %s --check-prefixes=CHECK,OURS
// RUN: env OMP_TOOL_LIBRARIES=%t.so TOOL=records %t | FileCheck %s

// On the host device, the constructs' events are those of Debian's library,
// which gives return addresses within itself.
// RUN: clang-22 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %s -o %t.host
// RUN: export TOOL=emi
// RUN: env OMP_TOOL_LIBRARIES=%t.so offload-run %t.host > %t.ours
// RUN: FileCheck %s --check-prefixes=CHECK,OURS < %t.ours
// RUN: env OMP_TOOL_LIBRARIES=%t.so ANY_CALLER=1 %t.host | FileCheck %s --check-prefix=DEBIAN

// RUN: offload-run --summary --trace %t.json %t repeat 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: %{python} %{root}/test/tools/Inputs/read_trace.py %t.json | FileCheck %s --check-prefix=TRACE
// RUN: offload-run --summary %t 2>&1 | grep -x 'Leaks: none'
// RUN: not offload-run --summary --trace %t.json %t repeat fail 2>&1 | grep 'Leaks: unknown'
// RUN: %{python} %{root}/test/tools/Inputs/read_trace.py %t.json | FileCheck %s --check-prefix=TRACE

#include <omp.h>

int A[1000], B[10];

static int tellTool(void) {
  // CHECK:      initialize 0
  // CHECK-NEXT: load 0
  // CHECK-NEXT: begin target on 0
  // CHECK-NEXT: alloc 4000, host to 0
  // CHECK-NEXT: to 4000, host to 0
  // CHECK-NEXT: submit 3 teams
  // CHECK-NEXT: from 4000, 0 to host
  // CHECK-NEXT: delete 0, 0 to -
  // CHECK-NEXT: end target on 0
  // DEBIAN:      begin target on 0
  // DEBIAN-NEXT: alloc 4000, host to 0
  // DEBIAN-NEXT: to 4000, host to 0
  // DEBIAN-NEXT: submit 3 teams
  // DEBIAN-NEXT: from 4000, 0 to host
  // DEBIAN-NEXT: delete 0, 0 to -
  // DEBIAN-NEXT: end target on 0
#pragma omp target teams distribute num_teams(3)
  for (int I = 0; I < 1000; ++I)
    A[I] += I;

  // CHECK-NEXT: begin enter on 0
  // CHECK-NEXT: alloc 40, host to 0
  // CHECK-NEXT: end enter on 0
#pragma omp target enter data map(alloc : B)
  // CHECK-NEXT: begin update on 0
  // CHECK-NEXT: to 20, host to 0
  // CHECK-NEXT: end update on 0
#pragma omp target update to(B[0 : 5 : 2])
  // CHECK-NEXT: begin target nowait on 0
  // CHECK-NEXT: alloc 4000, host to 0
  // CHECK-NEXT: to 4000, host to 0
  // CHECK-NEXT: submit 1 teams
  // CHECK-NEXT: delete 0, 0 to -
  // CHECK-NEXT: end target nowait on 0
#pragma omp target firstprivate(A) nowait
  B[1] = A[5];
#pragma omp taskwait
  // CHECK-NEXT: begin exit on 0
  // CHECK-NEXT: from 4, 0 to host
  // CHECK-NEXT: delete 0, 0 to -
  // CHECK-NEXT: end exit on 0
#pragma omp target exit data map(from : B[1])

  // CHECK-NEXT: alloc 8, host to 0
  // CHECK-NEXT: to 8, host to 0
  // CHECK-NEXT: associate 8, host to 0
  // CHECK-NEXT: disassociate 0, host to 0
  // CHECK-NEXT: from 4, 0 to host
  // CHECK-NEXT: delete 0, 0 to -
  int Host = omp_get_initial_device(), Back = 0;
  void *Memory = omp_target_alloc(8, 0);
  omp_target_memcpy(Memory, B, 8, 0, 0, 0, Host);
  omp_target_associate_ptr(B, Memory, 8, 0, 0);
  omp_target_disassociate_ptr(B, 0);
  omp_target_memcpy_async(&Back, Memory, 4, 0, 4, Host, 0, 0, 0);
#pragma omp taskwait
  omp_target_free(Memory, 0);
  return Back != 5;
  // OURS-NEXT:  unload 0
  // CHECK-NEXT: finalize 0
  // CHECK-NEXT: the tool ends
}

int main(int Count, char **Words) {
  if (Count == 1)
    return tellTool();

  // The host changes B between the regions, but not A.
  for (int Step = 0; Step < 5; ++Step) {
    B[9] = Step + 1;
    // SUM: 5 {{.*}}s __omp_offloading_{{.*}}_main_l[[#LINE:]] at {{.*}}observers.c:[[#@LINE+1]]:1
#pragma omp target map(tofrom : A) map(to : B[0 : 10])
    A[0] += B[9];
  }
#pragma omp target enter data map(alloc : B)
  omp_target_alloc(100, 0);
  if (Count > 2) {
#pragma omp target update to(present : A)
  }
  return A[0] != 15;
}

// SUM:      Range
// SUM:      5 {{.*}}s omp target at {{.*}}observers.c:[[#LINE]]:1
// SUM:      Variable copied in
// SUM-NEXT: 5 19.5 KiB A at {{.*}}observers.c:[[#LINE]]:1
// SUM-NEXT: 5 200 B B[0:10] at
// SUM:      Variable copied out
// SUM-NEXT: 5 19.5 KiB A at
// SUM:      Copied in again
// SUM-NEXT: 4 15.6 KiB A at {{.*}}observers.c:[[#LINE]]:1
// SUM-NEXT: These can stay on the device
// SUM:      Leaks: 140 B{{$}}
// SUM:      1 100 B device memory of omp_target_alloc
// SUM-NEXT: 1 40 B B, mapped at {{.*}}observers.c:[[#LINE+3]]:1

// TRACE: 5 kernel "__omp_offloading_{{.*}}" {"state": "timed", "source": "{{.*}}observers.c:{{.*}}"} from olLaunchKernel
// TRACE: 5 range "omp target" {"source": "{{.*}}observers.c:
// TRACE: 5 variable "A" {"direction": "out", "bytes": 4000}
