; Functions of C's library get bodies, and clang's built-ins become instructions.
; RUN: offload-opt -passes=omp-define-library -S < %s | FileCheck %s

; CHECK-LABEL: define float @sinf(
; CHECK-NEXT: call float @__spirv_ocl_sin(float %0)
declare float @sinf(float)

; CHECK-LABEL: define i64 @lround(
; CHECK-NEXT: call double @__spirv_ocl_round(double %0)
; CHECK-NEXT: fptosi
declare i64 @lround(double)

; CHECK-LABEL: define ptr @memmove(
; CHECK-NEXT: call void @llvm.memmove
declare ptr @memmove(ptr, ptr, i64)

; CHECK: declare double @unknown(double)
declare double @unknown(double)

; CHECK-LABEL: define i32 @lanes(
; CHECK-NEXT: call i32 @__spirv_BuiltInSubgroupSize()
define i32 @lanes() {
  %size = call i32 @llvm.spv.subgroup.size()
  ret i32 %size
}
