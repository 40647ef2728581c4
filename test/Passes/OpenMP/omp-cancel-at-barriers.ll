; A thread leaves a region with `cancel parallel` at its barriers.
; RUN: offload-opt -passes=omp-cancel-at-barriers -S < %s | FileCheck %s

declare i32 @__kmpc_cancel(ptr, i32, i32)
declare void @__kmpc_barrier(ptr, i32)
declare i32 @__omp_rt_cancellable_barrier(i32)

; CHECK-LABEL: @cancels_parallel(
; CHECK: call i32 @__omp_rt_cancellable_barrier(i32 0)
; CHECK: br i1 {{.*}}, label %[[LEAVE:.*]], label
; CHECK: [[LEAVE]]:
; CHECK-NEXT: ret void
; CHECK-NOT: @__kmpc_barrier
define void @cancels_parallel() {
  call i32 @__kmpc_cancel(ptr null, i32 0, i32 1)
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

; CHECK-LABEL: @cancels_loop(
; CHECK: call void @__kmpc_barrier
define void @cancels_loop() {
  call i32 @__kmpc_cancel(ptr null, i32 0, i32 2)
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}
