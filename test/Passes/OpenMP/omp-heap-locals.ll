; A shared variable is on the heap until the function returns. Others stay.
; RUN: offload-opt -passes=omp-heap-locals -S < %s | FileCheck %s

declare ptr @__omp_rt_push_local(i64, i64)
declare void @__omp_rt_pop_local(ptr, i64)

; CHECK-LABEL: @f(
; CHECK-NEXT: %private = alloca i32
; CHECK-NEXT: [[SHARED:%.*]] = call ptr @__omp_rt_push_local(i64 4, i64 4)
; CHECK-NEXT: store i32 1, ptr [[SHARED]]
; CHECK-NEXT: call void @__omp_rt_pop_local(ptr [[SHARED]], i64 4)
define void @f() {
  %shared = alloca i32, !omp.shared !{}
  %private = alloca i32
  call void @llvm.lifetime.start(ptr %shared)
  store i32 1, ptr %shared
  ret void
}
