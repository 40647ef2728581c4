; Other widths become words of 64 bits. A division of several words is refused.
; RUN: offload-opt -passes=spirv-legalize-integers -S < %s | FileCheck %s --implicit-check-not=i24 --implicit-check-not=i128
; RUN: sed 's/= mul i128/= udiv i128/' %s | not offload-opt -passes=spirv-legalize-integers -S 2>&1 \
; RUN:   | FileCheck %s --check-prefix=DIVIDE
; DIVIDE: error: in 'wide': the device has no 'udiv' for integers of 128 bits

; CHECK-LABEL: @narrow(
; CHECK: load i16
; CHECK: load i8
; CHECK: [[SUM:%.*]] = add i64 {{.*}}, 1
; CHECK: and i64 [[SUM]], 16777215
; CHECK: store i16
; CHECK: store i8
; CHECK: %legal = load i16
define void @narrow(ptr %p) {
  %old = load i24, ptr %p
  %new = add i24 %old, 1
  store i24 %new, ptr %p
  %legal = load i16, ptr %p
  ret void
}

; CHECK-LABEL: @wide(
; CHECK: call i64 @__spirv_ocl_u_mul_hi
; CHECK-COUNT-2: store i64
define void @wide(ptr %p) {
  %x = load i128, ptr %p
  %square = mul i128 %x, %x
  store i128 %square, ptr %p
  ret void
}
