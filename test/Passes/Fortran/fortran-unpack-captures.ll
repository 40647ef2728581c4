; RUN: offload-opt -passes=fortran-unpack-captures -S < %s | FileCheck %s

; CHECK-LABEL: define void @kernel
; CHECK-NEXT: [[LIST:%[0-9]+]] = alloca [2 x ptr]
; CHECK: store ptr %from,
; CHECK: store ptr %to,
; CHECK: ptr @region, ptr null, ptr [[LIST]], i64 2,
define void @kernel(ptr %from, ptr %to) {
  %list = alloca [1 x ptr]
  %captures = alloca { ptr, ptr }
  %second = getelementptr { ptr, ptr }, ptr %captures, i32 0, i32 1
  store ptr %from, ptr %captures
  store ptr %to, ptr %second
  store ptr %captures, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @region, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

; CHECK: define internal void @region(ptr %0, ptr %1, ptr %2, ptr %3)
; CHECK-NEXT: %value = load i32, ptr %2
; CHECK-NEXT: store i32 %value, ptr %3
define internal void @region(ptr %thread, ptr %zero, ptr %captures) {
  %second = getelementptr { ptr, ptr }, ptr %captures, i32 0, i32 1
  %from = load ptr, ptr %captures
  %to = load ptr, ptr %second
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
