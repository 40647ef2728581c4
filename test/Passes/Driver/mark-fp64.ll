; RUN: offload-opt -passes=mark-fp64 -S %s | FileCheck %s
; Computing with double needs FP64. Moving one, or widening a float for printf, does not.

; CHECK: define double @computes(double %a) [[FP64:#[0-9]+]] {
define double @computes(double %a) {
  %sum = fadd double %a, %a
  ret double %sum
}

; CHECK: define void @moves(ptr %to, ptr %from, float %f) {
define void @moves(ptr %to, ptr %from, float %f) {
  %value = load double, ptr %from
  store double %value, ptr %to
  %wide = fpext float %f to double
  store double %wide, ptr %from
  ret void
}

; CHECK: attributes [[FP64]] = { "zep-fp64" }
