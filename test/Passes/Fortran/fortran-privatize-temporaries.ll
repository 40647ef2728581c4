; RUN: offload-opt -passes=fortran-privatize-temporaries -S < %s | FileCheck %s

; CHECK-LABEL: define internal void @temporary.region
; CHECK-NEXT: load i32, ptr %shared
; CHECK-NEXT: ret void
define void @temporary() {
  %list = alloca [1 x ptr]
  %shared = alloca i32
  store i32 1, ptr %shared
  store ptr %shared, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @temporary.region, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

define internal void @temporary.region(ptr %thread, ptr %zero, ptr %shared) {
  %old = load i32, ptr %shared
  store i32 2, ptr %shared
  ret void
}

; CHECK-LABEL: define internal void @result.region
; CHECK: store i32 2, ptr %shared
define void @result() {
  %list = alloca [1 x ptr]
  %shared = alloca i32
  store i32 1, ptr %shared
  store ptr %shared, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @result.region, ptr null, ptr %list, i64 1, i32 0)
  %result = load i32, ptr %shared
  ret void
}

define internal void @result.region(ptr %thread, ptr %zero, ptr %shared) {
  %old = load i32, ptr %shared
  store i32 2, ptr %shared
  ret void
}

; CHECK-LABEL: define internal void @message.region
; CHECK: store i32 2, ptr %shared
define void @message() {
  %list = alloca [1 x ptr]
  %shared = alloca i32
  store i32 1, ptr %shared
  store ptr %shared, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @message.region, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

define internal void @message.region(ptr %thread, ptr %zero, ptr %shared) {
  %old = load i32, ptr %shared
  store i32 2, ptr %shared
  call void @__kmpc_barrier()
  ret void
}

declare void @__kmpc_barrier()
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
