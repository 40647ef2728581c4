; A kernel that yields, or is marked, is left with one barrier. Others keep theirs.
; RUN: offload-opt -passes=omp-merge-barriers -S < %s | FileCheck %s \
; RUN:   --implicit-check-not='call void @__spirv' --implicit-check-not='call void @__omp_rt'

declare void @__spirv_ControlBarrier()
declare void @__omp_rt_yield()
declare void @__omp_rt_pause()

; CHECK-LABEL: @marked(
; CHECK: dispatch:
; CHECK: switch i32 {{.*}}, label %body [
; CHECK-NEXT: i32 1, label %resume
; CHECK-NEXT: i32 2, label %resume
; CHECK: meet:
; CHECK: call void @__spirv_ControlBarrier()
define spir_kernel void @marked() "omp-merge-barriers" {
  call void @__spirv_ControlBarrier()
  call void @__spirv_ControlBarrier()
  ret void
}

; The end of the kernel waits for the threads that yield.
; CHECK-LABEL: @yields(
; CHECK: store i32 1, ptr %flag
; CHECK: meet:
; CHECK: call void @__spirv_ControlBarrier()
define spir_kernel void @yields(ptr %flag) {
  call void @__omp_rt_yield()
  store i32 1, ptr %flag
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: call void @__spirv_ControlBarrier()
; CHECK-NEXT: call void @__spirv_ControlBarrier()
define spir_kernel void @plain() {
  call void @__spirv_ControlBarrier()
  call void @__omp_rt_pause()
  call void @__spirv_ControlBarrier()
  ret void
}

; CHECK-COUNT-2: call void @__spirv_ControlBarrier()
define void @__omp_rt_round_yield(ptr %round) {
  call void @__spirv_ControlBarrier()
  ret void
}

define void @__omp_rt_round_barrier(ptr %round) {
  call void @__spirv_ControlBarrier()
  ret void
}
