; RUN: offload-opt -passes=cuda-link-math -S %s | FileCheck %s --implicit-check-not=@zep_math_sin
; The functions that are called become internal definitions. Others are not linked.

; Only a GPU that has an instruction for tanh gets it.
; RUN: offload-opt -passes='cuda-link-math,default<O1>' -mcpu=sm_75 -S %s | grep tanh.approx
; RUN: offload-opt -passes='cuda-link-math,default<O1>' -mcpu=sm_70 -S %s | not grep tanh.approx

target triple = "nvptx64-nvidia-cuda"

; CHECK-DAG: define internal {{.*}}float @zep_math_cbrt_f32(
; CHECK-DAG: define internal {{.*}}float @zep_math_quick_tanh_f32(
define float @user(float %x) {
  %y = call float @zep_math_cbrt_f32(float %x)
  %z = call float @zep_math_quick_tanh_f32(float %y)
  ret float %z
}

declare float @zep_math_cbrt_f32(float)
declare float @zep_math_quick_tanh_f32(float)
