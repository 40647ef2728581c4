; In a generic kernel, a variable that escapes goes to group memory, or if it is large, to the heap.
; RUN: offload-opt -passes=omp-place-kernel-locals -S < %s | FileCheck %s

%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32}
@Environment = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)
declare ptr @__omp_rt_push_local(i64, i64)
declare void @__omp_rt_pop_local(ptr, i64)
declare ptr @__omp_rt_push_for_team(i64, i64)
declare void @__omp_rt_pop_for_team(ptr, i64)
declare void @region(ptr, ptr) "omp-region"="outlined"

; CHECK: @roomy_team_memory = constant i64 40003
; CHECK: @team.small = internal addrspace(3) global [4 x i8]
; CHECK-LABEL: @generic(
; CHECK-NEXT: %private = alloca i32
; CHECK-NEXT: [[LARGE:%.*]] = call ptr @__omp_rt_push_local(i64 300000, i64 1)
; CHECK: call void @region(ptr addrspacecast (ptr addrspace(3) @team.small to ptr), ptr [[LARGE]])
; CHECK-NEXT: call void @__omp_rt_pop_local(ptr [[LARGE]], i64 300000)
define spir_kernel void @generic() "omp-generic" {
  %small = alloca i32
  %large = alloca [300000 x i8]
  %private = alloca i32
  call i32 @__kmpc_target_init(ptr @Environment)
  call void @region(ptr %small, ptr %large)
  ret void
}

; CHECK-LABEL: @spmd(
; CHECK-NEXT: %own = alloca i32
define spir_kernel void @spmd() {
  %own = alloca i32
  call i32 @__kmpc_target_init(ptr @Environment)
  call void @region(ptr %own, ptr %own)
  ret void
}

; Not every device has room for this array, so a copy of the kernel uses the heap.
; CHECK-LABEL: @roomy(
; CHECK-NEXT: %copied = alloca i32
; CHECK-NEXT: call ptr @__omp_rt_team_memory()
; CHECK-LABEL: @roomy_heap(
; CHECK: call ptr @__omp_rt_push_for_team(i64 40000, i64 4)
define spir_kernel void @roomy() "omp-generic" "omp-guarded" {
  %copied = alloca i32
  %array = alloca [10000 x i32], !omp.shared !{}
  call i32 @__kmpc_target_init(ptr @Environment)
  call void @region(ptr %copied, ptr %array)
  ret void
}
