; A recursive function becomes one that jumps, and its caller provides the first chunk.
; RUN: offload-opt -passes=omp-remove-recursion -S < %s | FileCheck %s --implicit-check-not='@sum('

declare void @__omp_rt_stack_begin(ptr, i64)
declare ptr @__omp_rt_stack_grow(ptr, i64, i64)
declare void @__omp_rt_stack_end(ptr)
declare void @__spirv_ControlBarrier()

define internal i32 @sum(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %base, label %step
base:
  call void @__spirv_ControlBarrier()
  ret i32 0
step:
  %less = sub i32 %n, 1
  %rest = call i32 @sum(i32 %less)
  %all = add i32 %rest, %n
  ret i32 %all
}

define internal void @plain() {
  ret void
}

; CHECK: define spir_kernel void @kernel() [[MERGE:#[0-9]+]]
; CHECK: [[CHUNK:%.*]] = alloca [1024 x i64]
; CHECK: call void @sum.recursion(i32 0, {{.*}}, ptr [[CHUNK]])
; CHECK: call void @plain()
define spir_kernel void @kernel() {
  call i32 @sum(i32 9)
  call void @plain()
  ret void
}

; CHECK: define internal void @sum.recursion(
; CHECK-NOT: @sum.recursion
; CHECK: call ptr @__omp_rt_stack_grow({{.*}}, i64 8192, i64 16)
; CHECK-NOT: @sum.recursion

; The barrier is now in a loop, which threads may reach in different iterations.
; CHECK: [[MERGE]] = { "omp-merge-barriers" }
