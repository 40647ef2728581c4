; A reduction gets its own copy of the runtime's function. Only functions are bound.
; RUN: offload-opt -passes=omp-specialize-reductions -S < %s | FileCheck %s

declare i32 @shuffle(ptr)

define i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr %list, ptr %helper) {
  %result = call i32 %helper(ptr %list)
  ret i32 %result
}

; CHECK-LABEL: define i32 @f(
; CHECK-NEXT: call i32 [[COPY:@__kmpc_nvptx_parallel_reduce_nowait_v2\.[0-9]+]](ptr %list)
; CHECK: define i32 [[COPY]](ptr %list)
; CHECK-NEXT: call i32 @shuffle(ptr %list)
define i32 @f(ptr %list) {
  %result = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr %list, ptr @shuffle)
  ret i32 %result
}
