; An unused hook goes, with the runtime's variables that only it uses.
; RUN: offload-opt -passes=omp-remove-hooks -S < %s | FileCheck %s --implicit-check-not=@__omp_rt

; CHECK: @__omp_rtl_output = global
; CHECK: @Program = global
@__omp_rtl_heap = global i64 0
@__omp_rtl_output = global i64 0
@Program = global i64 0

define void @__omp_rt_stack_grow() {
  store i64 1, ptr @__omp_rtl_heap
  ret void
}

; CHECK: store i64 1, ptr @__omp_rtl_output
define spir_kernel void @kernel() {
  store i64 1, ptr @__omp_rtl_output
  ret void
}
