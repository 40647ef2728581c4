; RUN: offload-opt -passes=fortran-follow-links -S < %s | FileCheck %s

@linked = global [2 x i32] zeroinitializer
@linked_decl_tgt_ref_ptr = weak global ptr null
@plain = global i32 0

; CHECK: [[ADDRESS:%.*]] = load ptr, ptr @linked_decl_tgt_ref_ptr
; CHECK: [[SECOND:%.*]] = getelementptr i8, ptr [[ADDRESS]], i64 4
; CHECK: store i32 1, ptr [[SECOND]]
; CHECK: store i32 2, ptr @plain
define void @procedure() {
  store i32 1, ptr getelementptr (i8, ptr @linked, i64 4)
  store i32 2, ptr @plain
  ret void
}
