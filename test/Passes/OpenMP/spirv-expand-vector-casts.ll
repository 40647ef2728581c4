; A cast with a type that SPIR-V lacks goes lane by lane. Any other stays.
; RUN: offload-opt -passes=spirv-expand-vector-casts,instsimplify -S < %s | FileCheck %s

; CHECK-LABEL: @join(
; CHECK-NEXT: ret i128 36893488147419103233
define i128 @join() {
  %whole = bitcast <2 x i64> <i64 1, i64 2> to i128
  ret i128 %whole
}

; CHECK-LABEL: @split(
; CHECK-COUNT-8: insertelement <8 x i1>
; CHECK-NOT: bitcast
define <8 x i1> @split(i8 %bits) {
  %mask = bitcast i8 %bits to <8 x i1>
  ret <8 x i1> %mask
}

; CHECK-LABEL: @legal(
; CHECK-NEXT: bitcast <4 x i8> %bytes to i32
define i32 @legal(<4 x i8> %bytes) {
  %word = bitcast <4 x i8> %bytes to i32
  ret i32 %word
}
