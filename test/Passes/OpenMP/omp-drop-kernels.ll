; A kernel goes, with what only it needs. Functions for other files stay.
; RUN: offload-opt -passes=omp-drop-kernels,globaldce -S < %s \
; RUN:   | FileCheck %s --implicit-check-not=omp_offload --implicit-check-not=missing

@__omp_offloading_f_l1_kernel_environment = weak_odr constant i32 0
@llvm.compiler.used = appending global [1 x ptr] [ptr @__omp_offloading_f_l1]
declare void @missing(ptr)

define weak_odr spir_kernel void @__omp_offloading_f_l1() {
  call void @missing(ptr @__omp_offloading_f_l1_kernel_environment)
  ret void
}

; CHECK: define hidden void @offered
define hidden void @offered() {
  ret void
}

!omp_offload.info = !{!0}
!0 = !{i32 0}
