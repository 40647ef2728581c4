; RUN: offload-opt -passes=fortran-translate-types -S < %s | FileCheck %s
; RUN: grep -v icmp %s | offload-opt -passes=fortran-translate-types -S \
; RUN:   | FileCheck %s --check-prefix=COPY --implicit-check-not=_translate_type \
; RUN:       --implicit-check-not=offload.fortran_types

; CHECK: @__omp_fortran_type._QMmEXdtXcell = weak constant ptr @_QMmEXdtXcell
@_QMmEXdtXcell = linkonce_odr constant i64 ptrtoint (ptr @_QMmPbinding to i64)

; CHECK: declare extern_weak void @_QMmPbinding()
declare void @_QMmPbinding()

; CHECK: [[OWN:%[0-9]+]] = call ptr @__omp_fortran_translate_type(ptr %type)
; CHECK: icmp eq ptr [[OWN]], @_QMmEXdtXcell
; COPY: insertvalue { ptr } poison, ptr %type, 0
define void @f(ptr %object) {
  %addendum = getelementptr { ptr, i64, i32, i8, i8, i8, i8, ptr, [1 x i64] }, ptr %object, i32 0, i32 7
  %type = load ptr, ptr %addendum
  %copy = insertvalue { ptr } poison, ptr %type, 0
  %same = icmp eq ptr %type, @_QMmEXdtXcell
  ret void
}

; CHECK: !offload.fortran_types = !{}
