; Only undefined symbols are redirected.
; RUN: offload-opt -passes='omp-wrap-symbols<far;near>' -S < %s | FileCheck %s

declare void @far()
declare void @__real_far()
declare void @__real_near()
declare void @other()

define void @near() {
  ret void
}

; CHECK-LABEL: define void @user
; CHECK-NEXT: call void @__wrap_far()
; CHECK-NEXT: call void @far()
; CHECK-NEXT: call void @near()
; CHECK-NEXT: call void @near()
; CHECK-NEXT: call void @other()
define void @user() {
  call void @far()
  call void @__real_far()
  call void @near()
  call void @__real_near()
  call void @other()
  ret void
}
