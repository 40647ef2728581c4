; RUN: offload-opt -passes='fortran-name-kernels<ab000000cd>' -S < %s | FileCheck %s

; RUN: not offload-opt -passes=fortran-name-kernels -S < %s 2>&1 | grep 'needs a hexadecimal number'

; The second region is at the same line of an included file.
; CHECK: @.__omp_offloading_ab_cd_f_l3.region_id = weak hidden
; CHECK: @.__omp_offloading_ab_ce_f_l3.region_id = weak hidden
; CHECK: c"__omp_offloading_ab_cd_f_l3\00"
; CHECK: define void @__omp_offloading_ab_cd_f_l3..omp_par
; CHECK: !{i32 0, i32 0, i32 0, !"f", i32 3, i32 0, i32 1}
@.__omp_offloading_1_f_f_l3.region_id = weak constant i8 0
@.__omp_offloading_1_2_f_l3.region_id = weak constant i8 0
@name = internal constant [26 x i8] c"__omp_offloading_1_f_f_l3\00"

define void @__omp_offloading_1_f_f_l3..omp_par() {
  ret void
}

!omp_offload.info = !{!0, !1}
!0 = !{i32 0, i32 1, i32 2, !"f", i32 3, i32 0, i32 1}
!1 = !{i32 0, i32 1, i32 15, !"f", i32 3, i32 0, i32 0}
