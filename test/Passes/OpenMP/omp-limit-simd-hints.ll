; An access stays independent, unless it leads to `ordered simd` or its function
; has a variable that may leave the stack.
; RUN: offload-opt -passes=omp-limit-simd-hints -S < %s | FileCheck %s

declare void @__captured_stmt.1()
declare void @other()

define void @ordered() {
  call void @__captured_stmt.1()
  ret void
}

; CHECK-LABEL: @calls(
; CHECK-NEXT: call void @ordered(){{$}}
; CHECK-NEXT: call void @other(), !llvm.access.group
define void @calls() {
  call void @ordered(), !llvm.access.group !0
  call void @other(), !llvm.access.group !0
  ret void
}

; CHECK-LABEL: @shares(
; CHECK: store i32 0, ptr %variable, align 4{{$}}
define void @shares() {
  %variable = alloca i32, !omp.shared !{}
  store i32 0, ptr %variable, !llvm.access.group !0
  ret void
}

!0 = distinct !{}
