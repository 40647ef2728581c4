; RUN: offload-opt -passes=fortran-align-descriptors -S < %s | FileCheck %s

; A derived type may lie anywhere in a common block.
; CHECK: (ptr align 8 %descriptor, ptr align 8 %from,
; CHECK: (ptr %record, ptr %from,
; CHECK: (ptr %untagged, ptr %from,
define void @f(ptr %descriptor, ptr %record, ptr %untagged, ptr %from) {
  call void @llvm.memcpy.p0.p0.i32(ptr %descriptor, ptr %from, i32 24, i1 false), !tbaa !2
  call void @llvm.memcpy.p0.p0.i32(ptr %record, ptr %from, i32 24, i1 false), !tbaa !4
  call void @llvm.memcpy.p0.p0.i32(ptr %untagged, ptr %from, i32 24, i1 false)
  ret void
}

!0 = !{!"Flang function root f"}
!1 = !{!"descriptor member", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!"any data access", !0, i64 0}
!4 = !{!3, !3, i64 0}
