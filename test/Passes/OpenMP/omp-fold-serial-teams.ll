; On a CPU, a serial team has only thread 0, and no barriers. Other kernels stay.
; RUN: offload-opt -passes=omp-fold-serial-teams -S < %s | FileCheck %s
; RUN: sed 's/"omp-serial-on-cpu"//' %s | offload-opt -passes=omp-fold-serial-teams -S | not grep SpecConstant

declare i64 @__spirv_BuiltInLocalInvocationId(i32)
declare i64 @__spirv_BuiltInWorkgroupSize(i32)
declare void @__spirv_ControlBarrier(i32, i32, i32)

; CHECK: select i1 {{.*}}, i64 0, i64
; CHECK: select i1 {{.*}}, i64 1, i64
; CHECK: [[CPU:%.*]] = call i1 @__spirv_SpecConstantFalse(i32 0)
; CHECK-NEXT: br i1 [[CPU]], label %{{.*}}, label %[[WAIT:.*]]
; CHECK: {{^}}[[WAIT]]:
; CHECK-NEXT: call void @__spirv_ControlBarrier
define spir_kernel void @kernel(ptr %out) "omp-serial-on-cpu" {
  %id = call i64 @__spirv_BuiltInLocalInvocationId(i32 0)
  %size = call i64 @__spirv_BuiltInWorkgroupSize(i32 0)
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776)
  %sum = add i64 %id, %size
  store i64 %sum, ptr %out
  ret void
}
