; Each undefined symbol in use is an error, but for instructions and hooks.
; RUN: not offload-opt -passes=omp-check-defined -S %s 2>&1 | FileCheck %s --implicit-check-not=error

; CHECK: error: undefined device symbol 'noted()', used by 'inlined' (file.c:3)
; CHECK: error: undefined device symbol 'Variable', used by the target region at line 7 of 'main'
; CHECK: error: in the target region at line 7 of 'main': 'Own' is thread-local or threadprivate
@Variable = external global i32
@__thread_local.Own = external global i32
declare !offload.referrer !0 void @_Z5notedv()
declare void @unused()
declare void @__spirv_ControlBarrier()
declare void @__omp_rt_yield()

define spir_kernel void @__omp_offloading_1_2_main_l7() {
  store i32 0, ptr @Variable
  store i32 0, ptr @__thread_local.Own
  call void @_Z5notedv()
  call void @__spirv_ControlBarrier()
  call void @__omp_rt_yield()
  ret void
}

!0 = !{!"inlined", !"file.c:3"}
