; The list and its variables are marked as shared, and the copy is called directly.
; RUN: offload-opt -passes=omp-expand-copyprivate -S < %s | FileCheck %s

declare void @copy(ptr)

define void @__kmpc_copyprivate(ptr, i32, i64, ptr %list, ptr %copy, i32) {
  call void %copy(ptr %list)
  ret void
}

; CHECK-LABEL: define void @f(
; CHECK-NEXT: %listed = alloca {{.*}} !omp.shared
; CHECK-NEXT: %other = alloca i32, align 4{{$}}
; CHECK-NEXT: %list = alloca {{.*}} !omp.shared
; CHECK: call void @copy(ptr %list)
define void @f() {
  %listed = alloca i32
  %other = alloca i32
  %list = alloca [1 x ptr]
  store ptr %listed, ptr %list
  call void @__kmpc_copyprivate(ptr null, i32 0, i64 8, ptr %list, ptr @copy, i32 1)
  ret void
}
