; RUN: offload-opt -passes=fortran-drop-last-barriers -S < %s | FileCheck %s

define void @kernel(ptr %list) {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @region, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

; CHECK-LABEL: define internal void @region
; CHECK: call void @__kmpc_barrier(i32 1)
; CHECK-NOT: call void @__kmpc_barrier
; CHECK-LABEL: define void @orphaned
; CHECK-NEXT: call void @__kmpc_barrier(i32 4)
define internal void @region(ptr %thread, ptr %zero, ptr %shared) {
  %sum = alloca i32
  %values = alloca [1 x ptr]
  call void @__kmpc_barrier(i32 1)
  %theirs = load i32, ptr %shared
  store i32 %theirs, ptr %sum
  call void @__kmpc_barrier(i32 2)
  store ptr %sum, ptr %values
  call void @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr %values)
  call void @__kmpc_barrier(i32 3)
  br label %end
end:
  ret void
}

define void @orphaned() {
  call void @__kmpc_barrier(i32 4)
  ret void
}

declare void @__kmpc_barrier(i32)
declare void @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
