; RUN: offload-opt -passes=fortran-device -S < %s | FileCheck %s --implicit-check-not=omp_par

; CHECK: target triple = "spirv64-intel"
; CHECK: define spir_kernel void @kernel
; CHECK: call void @__kmpc_distribute_static_init_4u(ptr null, i32 0, i32 92,
; CHECK: store i32 %iteration, ptr %
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @kernel(ptr %last) {
  %captures = alloca { ptr }
  store ptr %last, ptr %captures
  call void @__kmpc_distribute_static_loop_4u(ptr null, ptr @kernel..omp_par, ptr %captures, i32 9, i32 0, i8 0)
  ret void
}

define internal void @kernel..omp_par(i32 %number, ptr %captures) {
  %last = load ptr, ptr %captures
  store i32 %number, ptr %last
  ret void
}

declare void @__kmpc_distribute_static_loop_4u(ptr, ptr, ptr, i32, i32, i8)
