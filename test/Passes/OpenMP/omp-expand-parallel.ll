; The captured values become arguments of a region function, which runs the region alone.
; RUN: offload-opt -passes=omp-expand-parallel -S < %s | FileCheck %s

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
declare void @__omp_rt_enter_alone(ptr)
declare void @__omp_rt_leave_alone(ptr)
declare void @outlined(ptr, ptr, ptr, i64)

; CHECK-LABEL: define void @f(
; CHECK-NOT: store
; CHECK: call void @outlined.region(i32 1, i32 8, i32 0, ptr %array, i64 %n)
; CHECK-NEXT: ret void
define void @f(ptr %array, i64 %n) {
  %list = alloca [2 x ptr]
  store ptr %array, ptr %list
  %second = getelementptr ptr, ptr %list, i64 1
  %word = inttoptr i64 %n to ptr
  store ptr %word, ptr %second
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 8, i32 -1, ptr @outlined, ptr null, ptr %list, i64 2, i32 0)
  ret void
}

; CHECK-LABEL: define internal void @outlined.region(
; CHECK: call void @__omp_rt_enter_alone
; CHECK: call void @outlined({{.*}}, ptr %3, i64 %4)
; CHECK: call void @__omp_rt_leave_alone
; CHECK: "omp-region"="outlined"
