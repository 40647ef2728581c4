; RUN: offload-opt -passes=cuda-approximate-math -S %s | FileCheck %s
; RUN: offload-opt -passes=cuda-approximate-math,link-device-library,cuda-link-math -S %s | not grep 'declare.*zep_'
; Only a float call with the flag afn gets a quick form, and only if there is one.

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define void @user
; CHECK-NEXT:    call afn float @zep_lib_native_sin_f32(float %f)
; CHECK-NEXT:    call fast float @zep_math_quick_pow_f32(float %f, float %f)
; CHECK-NEXT:    call afn float @zep_math_quick_tanh_f32(float %f)
; CHECK-NEXT:    call nnan contract float @zep_math_sin_f32(float %f)
; CHECK-NEXT:    call afn double @zep_math_sin_f64(double %d)
; CHECK-NEXT:    call afn float @zep_math_erf_f32(float %f)
define void @user(float %f, double %d) {
  call afn float @zep_math_sin_f32(float %f)
  call fast float @zep_math_pow_f32(float %f, float %f)
  call afn float @zep_math_tanh_f32(float %f)
  call nnan contract float @zep_math_sin_f32(float %f)
  call afn double @zep_math_sin_f64(double %d)
  call afn float @zep_math_erf_f32(float %f)
  ret void
}

declare float @zep_math_sin_f32(float)
declare float @zep_math_pow_f32(float, float)
declare float @zep_math_tanh_f32(float)
declare double @zep_math_sin_f64(double)
declare float @zep_math_erf_f32(float)
