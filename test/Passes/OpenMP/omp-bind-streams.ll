; The pointer to a stream that code uses gets its target. Others stay.
; RUN: offload-opt -passes=omp-bind-streams -S < %s | FileCheck %s

; CHECK: @stderr_decl_tgt_ref_ptr = internal constant ptr @stderr
; CHECK: @stdout_decl_tgt_ref_ptr = weak global ptr null
; CHECK: @stderr = external global ptr
@stderr_decl_tgt_ref_ptr = weak global ptr null
@stdout_decl_tgt_ref_ptr = weak global ptr null

define ptr @errors() {
  %address = load ptr, ptr @stderr_decl_tgt_ref_ptr
  ret ptr %address
}
