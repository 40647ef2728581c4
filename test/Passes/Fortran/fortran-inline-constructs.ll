; RUN: offload-opt -passes=fortran-inline-constructs -S < %s | FileCheck %s

; CHECK-LABEL: define void @kernel
; CHECK-NEXT: %private.i = alloca i32
; CHECK-NOT: alloca
; CHECK: call void @use(ptr %shared, ptr %private.i)
; CHECK: call void @fork(ptr @kernel..omp_par.1)
define void @kernel(ptr %shared) {
  %captures = alloca { ptr }
  store ptr %shared, ptr %captures
  call void @kernel..omp_par(ptr %captures)
  ret void
}

define internal void @kernel..omp_par(ptr %captures) {
  %shared = load ptr, ptr %captures
  br label %teams
teams:
  %private = alloca i32
  call void @use(ptr %shared, ptr %private)
  call void @fork(ptr @kernel..omp_par.1)
  ret void
}

; CHECK: define internal void @kernel..omp_par.1
define internal void @kernel..omp_par.1() {
  ret void
}

declare void @use(ptr, ptr)
declare void @fork(ptr)
