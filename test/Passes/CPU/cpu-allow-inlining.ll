; RUN: offload-opt -passes=cpu-allow-inlining -S %s | FileCheck %s
; A function with one caller may be inlined. One with several keeps noinline.

; CHECK: define void @once() {
define void @once() noinline {
  ret void
}

; CHECK:      Function Attrs: noinline
; CHECK-NEXT: define void @twice()
define void @twice() noinline {
  ret void
}

define void @caller() {
  call void @once()
  call void @twice()
  call void @twice()
  ret void
}
