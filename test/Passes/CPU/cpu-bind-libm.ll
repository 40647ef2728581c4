; RUN: offload-opt -passes=cpu-bind-libm -S %s | FileCheck %s
; Each function gets libm's name for its type, and has no effect but on its output.

; CHECK-LABEL: define void @user
; CHECK-NEXT:    call float @sinf(float %f)
; CHECK-NEXT:    call double @sin(double %d)
; CHECK-NEXT:    call float @cosf(float %f)
; CHECK-NEXT:    call float @lgammaf_r(float %f, ptr %sign)
; CHECK-NEXT:    call float @zep_f_sin(float %f)
define void @user(float %f, double %d, ptr %sign) {
  call float @zep_math_sin_f32(float %f)
  call double @zep_math_sin_f64(double %d)
  call float @zep_math_native_cos_f32(float %f)
  call float @zep_math_lgamma_r_f32(float %f, ptr %sign)
  call float @zep_f_sin(float %f)
  ret void
}

; CHECK:      memory(none)
; CHECK-NEXT: declare float @sinf
; CHECK:      memory(argmem: write)
; CHECK-NEXT: declare float @lgammaf_r
declare float @zep_math_sin_f32(float)
declare double @zep_math_sin_f64(double)
declare float @zep_math_native_cos_f32(float)
declare float @zep_math_lgamma_r_f32(float, ptr)
declare float @zep_f_sin(float)
