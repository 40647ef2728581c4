; RUN: offload-opt -passes=fortran-hoist-teams-reductions -S < %s | FileCheck %s

; CHECK-LABEL: define void @plain(
; CHECK: store i32 0, ptr %sum
; CHECK: ptr @plain.region, {{.*}} i64 2,
; CHECK: call void @__kmpc_nvptx_teams_reduce
; CHECK: store i32 %total, ptr %result
; CHECK-NOT: @__kmpc_barrier
define void @plain(ptr %result) {
  %list = alloca [1 x ptr]
  store ptr %result, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @plain.region, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

define internal void @plain.region(ptr %thread, ptr %zero, ptr %result) {
  %sum = alloca i32
  %values = alloca [1 x ptr]
  store i32 0, ptr %sum
  call void @loop(ptr %sum)
  br label %reduce
reduce:
  store ptr %sum, ptr %values
  call void @__kmpc_nvptx_teams_reduce_nowait_v2(ptr %values)
  %total = load i32, ptr %sum
  store i32 %total, ptr %result
  call void @__kmpc_barrier()
  ret void
}

; The variable's first value is not known outside the region.
; CHECK-LABEL: define void @initialised(
; CHECK-LABEL: define internal void @initialised.region
; CHECK: call void @__kmpc_nvptx_teams_reduce
define void @initialised(ptr %result) {
  %list = alloca [1 x ptr]
  store ptr %result, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @initialised.region, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

define internal void @initialised.region(ptr %thread, ptr %zero, ptr %result) {
  %sum = alloca i32
  %values = alloca [1 x ptr]
  call void @loop(ptr %sum)
  call void @loop(ptr %sum)
  br label %reduce
reduce:
  store ptr %sum, ptr %values
  call void @__kmpc_nvptx_teams_reduce_nowait_v2(ptr %values)
  %total = load i32, ptr %sum
  store i32 %total, ptr %result
  call void @__kmpc_barrier()
  ret void
}

; CHECK-LABEL: define internal void @plain.region
; CHECK-NEXT: call void @loop(ptr %3)
; CHECK-NOT: call
declare void @loop(ptr)
declare void @__kmpc_barrier()
declare void @__kmpc_nvptx_teams_reduce_nowait_v2(ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
