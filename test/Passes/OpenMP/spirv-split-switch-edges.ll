; Several cases reach a phi through a block of their own. A single case stays.
; RUN: offload-opt -passes=spirv-split-switch-edges -S < %s | FileCheck %s

; CHECK: switch i32 %x, label %single [
; CHECK-NEXT: i32 1, label %[[BETWEEN:.*]]
; CHECK-NEXT: i32 2, label %[[BETWEEN]]
; CHECK: %result = phi i32 [ %one, %single ], [ 2, %[[BETWEEN]] ]
define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %single [i32 1, label %several i32 2, label %several]
single:
  %one = phi i32 [1, %entry]
  br label %several
several:
  %result = phi i32 [%one, %single], [2, %entry], [2, %entry]
  ret i32 %result
}
