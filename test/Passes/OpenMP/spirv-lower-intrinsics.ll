; Intrinsics become OpenCL's functions or plain instructions. Unknown ones stay.
; RUN: offload-opt -passes=spirv-lower-intrinsics -S < %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NEXT: call float @__spirv_ocl_sqrt(float %x)
; CHECK-NEXT: [[LESS:%.*]] = icmp slt i32 %a, %b
; CHECK-NEXT: select i1 [[LESS]], i32 %a, i32 %b
; CHECK-NEXT: [[SUM:%.*]] = add i32 %a, %b
; CHECK-NEXT: [[WRAPPED:%.*]] = icmp ult i32 [[SUM]], %a
; CHECK-NEXT: select i1 [[WRAPPED]], i32 -1, i32 [[SUM]]
; CHECK-NEXT: call i64 @llvm.readcyclecounter()
define void @f(float %x, i32 %a, i32 %b, i1 %fact) {
  call void @llvm.assume(i1 %fact)
  call float @llvm.sqrt(float %x)
  call i32 @llvm.smin(i32 %a, i32 %b)
  call i32 @llvm.uadd.sat(i32 %a, i32 %b)
  call i64 @llvm.readcyclecounter()
  ret void
}

; Every finite half fits in 32 bits, so only the infinities saturate.
; CHECK-LABEL: @saturates(
; CHECK: [[LOW:%.*]] = fcmp ole half %x, 0xHFC00
; CHECK: select i1 [[LOW]], i32 -2147483648,
; CHECK: [[HIGH:%.*]] = fcmp oge half %x, 0xH7C00
; CHECK: select i1 [[HIGH]], i32 2147483647,
; CHECK: [[NAN:%.*]] = fcmp uno half %x, %x
; CHECK: select i1 [[NAN]], i32 0,
define i32 @saturates(half %x) {
  %result = call i32 @llvm.fptosi.sat.i32.f16(half %x)
  ret i32 %result
}
