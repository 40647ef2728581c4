; RUN: offload-opt -passes=cuda-bind-libclc -S %s | FileCheck %s
; Functions get libclc's mangled names, and native ones become instructions.

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define void @user
; CHECK-NEXT:    call double @_Z3powdd(double %d, double %d)
; CHECK-NEXT:    call float @_Z8lgamma_rfPi(float %f, ptr %sign)
; CHECK-NEXT:    call float @llvm.nvvm.sin.approx.f(float %f)
; CHECK-NEXT:    call float @zep_f_sin(float %f)
define void @user(float %f, double %d, ptr %sign) {
  call double @zep_math_pow_f64(double %d, double %d)
  call float @zep_math_lgamma_r_f32(float %f, ptr %sign)
  call float @zep_math_native_sin_f32(float %f)
  call float @zep_f_sin(float %f)
  ret void
}

declare double @zep_math_pow_f64(double, double)
declare float @zep_math_lgamma_r_f32(float, ptr)
declare float @zep_math_native_sin_f32(float)
declare float @zep_f_sin(float)
