// The link step dumps its IR, and offload-opt goes on from any dump.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: env OFFLOAD_DUMP_IR=dumps %{clang} -O2 %s -o app
// RUN: ls dumps/link-* | FileCheck %s --check-prefix=FILES
// FILES: 000-input.ll
// FILES: -omp-link-runtime.ll
// FILES: -omp-expand-parallel.ll
// FILES: -omp-inline.ll
// FILES-NOT: -omp-remove-recursion.ll
//
// RUN: sh -c 'cd dumps/link-* && head -1 *-omp-lower-regions.ll \
// RUN:   | cut -d: -f2- | sh' | FileCheck %s --implicit-check-not=@__kmpc
// RUN: sh -c 'offload-opt -passes=omp-link -S dumps/link-*/000-input.ll' \
// RUN:   | FileCheck %s --implicit-check-not=@__kmpc
// CHECK: define {{.*}}spir_kernel void @__omp_offloading_{{.*}}_main_l
// CHECK: call {{.*}} @{{.*}}BuiltInLocalInvocationId
// CHECK: store i32

int main(void) {
  int Values[64];
#pragma omp target teams distribute parallel for map(from : Values)
  for (int I = 0; I < 64; ++I)
    Values[I] = I;
  return Values[0];
}
