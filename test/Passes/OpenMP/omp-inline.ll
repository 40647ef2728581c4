; A function that is too costly for LLVM's usual threshold is inlined, but `noinline` holds.
; RUN: offload-opt -passes=omp-inline -S < %s | FileCheck %s
; RUN: offload-opt -passes=inline -S %s | grep 'call void @costly'

declare void @effect()

define void @costly() {
  call void @effect() "call-inline-cost"="1000"
  ret void
}

define void @kept() noinline {
  call void @effect()
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK-NEXT: call void @effect()
; CHECK-NEXT: call void @kept()
define void @caller() {
  call void @costly()
  call void @kept()
  ret void
}
