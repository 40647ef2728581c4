; A float or a constant becomes the bits of its double, if it is a variable
; argument. A true double stays, and so does a fixed argument.
; RUN: offload-opt -passes=omp-promote-floats,dce -S %s | FileCheck %s

declare void @takes(double, ...)

; CHECK-LABEL: @passes(
; CHECK-NOT: fpext
; CHECK: call void (double, ...) @takes(double 1.0{{.*}}, i64 %{{.*}}, i64 4611686018427387904, double %wide)
define void @passes(float %x, double %wide) {
  %promoted = fpext float %x to double
  call void (double, ...) @takes(double 1.0, double nofpclass(nan) %promoted, double 2.0, double %wide)
  ret void
}
