; Each statement gets one error, whatever else flang calls for it.
; RUN: not offload-opt -passes=omp-check-fortran -S < %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='cannot use'

declare ptr @_FortranAioBeginOpenUnit(i32)
declare i1 @_FortranAioSetFile(ptr)
declare void @_FortranAioBeginClose()
declare void @_FortranASumReal10()
declare void @other()

; CHECK: a.f90:5: in 'f': device code cannot use OPEN
; CHECK: in 'f': device code cannot use this intrinsic for this kind (SumReal10)
define void @f() {
  %statement = call ptr @_FortranAioBeginOpenUnit(i32 10), !annotation !0
  %done = call i1 @_FortranAioSetFile(ptr %statement), !annotation !0
  call void @_FortranASumReal10()
  call void @other()
  ret void
}

!0 = !{!"offload-place", !"a.f90:5", !"f"}
