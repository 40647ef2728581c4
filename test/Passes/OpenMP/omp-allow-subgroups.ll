; Sub-group operations are for kernels whose barriers are not merged.
; RUN: offload-opt -passes=omp-allow-subgroups -S < %s | FileCheck %s

declare i32 @__omp_rt_may_use_subgroups()
declare void @__omp_rt_yield()

; CHECK-LABEL: define void @reduce(
; CHECK-NEXT: store i32 1, ptr %out
define void @reduce(ptr %out) {
  %allowed = call i32 @__omp_rt_may_use_subgroups()
  store i32 %allowed, ptr %out
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: call void @reduce(
define spir_kernel void @plain(ptr %out) {
  call void @reduce(ptr %out)
  ret void
}

; CHECK-LABEL: @yields(
; CHECK: store i32 0, ptr %out
define spir_kernel void @yields(ptr %out) {
  call void @__omp_rt_yield()
  call void @reduce(ptr %out)
  ret void
}
