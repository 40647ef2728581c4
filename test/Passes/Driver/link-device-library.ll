; RUN: offload-opt -passes=link-device-library -S %s | FileCheck %s --implicit-check-not=asinpi --implicit-check-not=target-cpu
; The library's functions that are called become internal definitions. Others are not
; linked, and the functions of libm stay for the back end to bind.

; CHECK-DAG: define internal {{.*}}float @zep_lib_acospi_f32(
; CHECK-DAG: declare {{.*}}float @zep_math_acos_f32(
define float @user(float %x) {
  %y = call float @zep_lib_acospi_f32(float %x)
  ret float %y
}

declare float @zep_lib_acospi_f32(float)
