; RUN: offload-opt -passes=fortran-host -S < %s | FileCheck %s

; The host's own code stays as it is.
; CHECK: c";x;a.f90;3;9;;\00"
; CHECK: define void @f
; CHECK-NEXT: alloca i32
@name = private constant [15 x i8] c";a.f90;x;3;9;;\00"
@.offload_mapnames = private constant [1 x ptr] [ptr @name]

define void @f() {
  %unused = alloca i32
  ret void
}
