; Only what is undefined comes from Fortran's runtime. The pointers to the
; descriptions of types stay only if some code may look one up.
; RUN: offload-opt -passes=omp-link-fortran-runtime -S < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,TYPES --implicit-check-not=_FortranATrim
; RUN: grep -v '^!offload' %s | offload-opt -passes=omp-link-fortran-runtime -S \
; RUN:   | FileCheck %s --implicit-check-not=__omp_fortran_type.

target triple = "spirv64-intel"

@_QMmEXdtXcell = linkonce_odr constant i64 0
; TYPES: @__omp_fortran_type._QMmEXdtXcell = weak
@__omp_fortran_type._QMmEXdtXcell = weak constant ptr @_QMmEXdtXcell

; CHECK: define {{.*}} @_FortranASize(
declare i64 @_FortranASize(ptr, ptr, i32)

!offload.fortran_types = !{}
