; The body that clang adds under -g is inlined, without its false `noalias`.
; RUN: offload-opt -passes=omp-inline-debug-bodies -S < %s | FileCheck %s --implicit-check-not=noalias --implicit-check-not=@region_debug__

define internal void @region_debug__(ptr noalias %p) {
  store i32 1, ptr %p
  ret void
}

define internal void @other() {
  ret void
}

; CHECK-LABEL: define void @region(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: call void @other()
define void @region(ptr %p) {
  call void @region_debug__(ptr %p)
  call void @other()
  ret void
}
