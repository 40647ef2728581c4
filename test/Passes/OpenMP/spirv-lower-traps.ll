; A trap, and a call that should not return, are followed by a return.
; RUN: offload-opt -passes=spirv-lower-traps -S < %s | FileCheck %s

; CHECK-LABEL: @traps(
; CHECK: load volatile i32
; CHECK: unreachable
; CHECK: ret i32 0
define i32 @traps() {
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @traps()
; CHECK-NEXT: ret void
define void @caller() {
  call i32 @traps()
  unreachable
}

; CHECK-LABEL: @impossible(
; CHECK-NEXT: unreachable
define void @impossible() {
  unreachable
}
