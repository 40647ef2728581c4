; RUN: offload-opt -passes=fortran-lower-loops -S < %s | FileCheck %s \
; RUN:   --implicit-check-not='call {{.*}}@{{omp_get|__kmpc_barrier|__offload}}'

; CHECK-LABEL: define void @combined
; CHECK: [[SIZE:%[0-9]+]] = call i32 @__kmpc_get_hardware_num_threads_in_block()
; CHECK: @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, {{.*}} i32 [[SIZE]])
; CHECK: @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, {{.*}} i32 1, i32 1)
; CHECK: call void @from_one(i32 %iteration, ptr %captures)
define void @combined(ptr %captures, i32 %count) {
  %threads = call i32 @omp_get_num_threads()
  call void @__kmpc_distribute_for_static_loop_4u(ptr null, ptr @from_one, ptr %captures, i32 %count, i32 %threads, i32 0, i32 0, i8 0)
  ret void
}

; CHECK-LABEL: define internal void @from_one
; CHECK: add nsw i32 %steps, 1
define internal void @from_one(i32 %number, ptr %captures) {
  %steps = mul i32 %number, 1
  %i = add i32 %steps, 1
  ret void
}

; CHECK-LABEL: define void @ordered
; CHECK: [[CHUNK:%[0-9]+]] = load i64, ptr %captures
; CHECK: [[NARROW:%[0-9]+]] = trunc i64 [[CHUNK]]
; CHECK: @__kmpc_dispatch_init_4u(ptr null, i32 0, i32 67, {{.*}} i32 [[NARROW]])
; CHECK: call void @from_below(
; CHECK-NEXT: call void @__kmpc_dispatch_fini_4u
; CHECK: call void @__kmpc_barrier
define void @ordered(ptr %captures, i32 %count) {
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @from_below, ptr %captures, i32 %count, i32 1, i32 0, i8 0)
  ret void
}

; This loop may have more than 2^31 iterations.
; CHECK-LABEL: define internal void @from_below
; CHECK: add i32 %steps, -5
define internal void @from_below(i32 %number, ptr %captures) {
  %chunk = load i64, ptr %captures
  call void @__offload_loop_clauses(i64 67, i64 %chunk, i64 0, i64 0, i64 0, i64 0)
  %steps = mul i32 %number, 1
  %i = add i32 %steps, -5
  ret void
}

; CHECK-LABEL: define void @simd_nowait
; CHECK: @__kmpc_for_static_init_8(ptr null, i32 0, i32 34,
; CHECK: call void @captures_nothing(i64 %iteration)
; CHECK: br {{.*}} !llvm.loop
; CHECK: !"llvm.loop.vectorize.enable", i1 true
define void @simd_nowait(i64 %count) {
  call void @__kmpc_for_static_loop_8u(ptr null, ptr @captures_nothing, ptr null, i64 %count, i64 1, i64 0, i8 0)
  ret void
}

define internal void @captures_nothing(i64 %number) {
  call void @__offload_loop_clauses(i64 34, i64 1, i64 0, i64 0, i64 1, i64 1)
  ret void
}

declare i32 @omp_get_num_threads()
declare void @__offload_loop_clauses(i64, i64, i64, i64, i64, i64)
declare void @__kmpc_distribute_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i32, i8)
declare void @__kmpc_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i8)
declare void @__kmpc_for_static_loop_8u(ptr, ptr, ptr, i64, i64, i64, i8)
