; RUN: offload-opt -passes=fortran-add-entries -S < %s | FileCheck %s --implicit-check-not=entry._QM__fortran
; RUN: grep -v StopStatement %s | offload-opt -passes=fortran-add-entries -S \
; RUN:   | FileCheck %s --check-prefix=QUIET --implicit-check-not=_FortranA
target triple = "x86_64-pc-linux-gnu"

; Each of the program's own types gets an entry.
; CHECK: c"__omp_fortran_type._QMmEXdtXcell\00"
; CHECK: { i64 0, i16 1, i16 1, i32 32, ptr @_QMmEXdtXcell,
; QUIET: c"__omp_fortran_type._QMmEXdtXcell\00"
@_QMmEXdtXcell = linkonce_odr constant i64 0
@_QM__fortran_builtinsEXdtX__builtin_c_ptr = linkonce_odr constant i64 0

; Only a file that may print or stop refers to the host's runtime.
; CHECK: @__omp_fortran_host_functions = private constant {{.*}} { ptr @_FortranAioBeginExternalListOutput,
; CHECK: i32 32, ptr @__omp_fortran_host_functions,
declare void @_FortranAStopStatement(i32, i1, i1)
