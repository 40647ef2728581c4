; A call may pass a pointer for a 64-bit integer, but not a float.
; RUN: offload-opt -passes=omp-check-signatures -disable-output %s
; RUN: sed 's/(ptr null)/(float 1.0)/' %s | not offload-opt -passes=omp-check-signatures -S 2>&1 | FileCheck %s
; CHECK: error: 'caller' calls 'callee' as 'void (float)', but it is 'void (i64)'

define void @callee(i64 %x) {
  ret void
}

define void @caller() {
  call void @callee(ptr null)
  ret void
}
