; RUN: offload-opt -passes=fortran-align-descriptors -S < %s | FileCheck %s

; A derived type may lie anywhere in a common block.
; CHECK: (ptr align 8 %descriptor, ptr align 8 %from,
; CHECK: (ptr %record, ptr %from,
%derived = type { ptr, i64, i32, i8 }

define void @f(ptr %from) {
  %descriptor = alloca { ptr, i64, i32, i8, i8, i8, i8 }
  %record = alloca %derived
  call void @llvm.memcpy.p0.p0.i32(ptr %descriptor, ptr %from, i32 24, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %record, ptr %from, i32 24, i1 false)
  ret void
}
