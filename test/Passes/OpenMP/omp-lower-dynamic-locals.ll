; A local of a variable size goes on the runtime's stack. It may be private
; unless other threads can see it or it has atomic accesses.
; RUN: offload-opt -passes=omp-lower-dynamic-locals -S < %s | FileCheck %s

declare i64 @__omp_rt_mark_dynamic()
declare ptr @__omp_rt_push_dynamic(i64, i64, i32)
declare void @__omp_rt_pop_dynamic(i64)
declare void @use(ptr)
declare void @region(ptr) "omp-region"="outlined"

; CHECK-LABEL: @scoped(
; CHECK-NEXT: %fixed = alloca i32, i64 100
; CHECK-NEXT: [[ENTRY:%.*]] = call i64 @__omp_rt_mark_dynamic()
; CHECK-NEXT: call i64 @__omp_rt_mark_dynamic()
; CHECK: [[SIZE:%.*]] = mul i64 %n, 4
; CHECK-NEXT: [[ARRAY:%.*]] = call ptr @__omp_rt_push_dynamic(i64 [[SIZE]], i64 4, i32 1)
; CHECK-NEXT: call void @use(ptr [[ARRAY]])
; CHECK: call void @__omp_rt_pop_dynamic(
; CHECK-NEXT: call ptr @__omp_rt_push_dynamic(i64 400000, i64 4, i32 1)
; CHECK: call void @__omp_rt_pop_dynamic(i64 [[ENTRY]])
; CHECK-NEXT: ret void
define void @scoped(i64 %n) {
  %fixed = alloca i32, i64 100
  %mark = call ptr @llvm.stacksave()
  %array = alloca i32, i64 %n
  call void @use(ptr %array)
  call void @llvm.stackrestore(ptr %mark)
  %large = alloca i32, i64 100000
  call void @use(ptr %large)
  ret void
}

; CHECK-LABEL: @serial_code(
; CHECK-COUNT-3: @__omp_rt_push_dynamic({{.*}}, i32 0)
; CHECK: @__omp_rt_push_dynamic({{.*}}, i32 1)
define spir_kernel void @serial_code(i64 %n) "omp-generic" {
  %captured = alloca i8, i64 %n
  %marked = alloca i8, i64 %n, !omp.shared !{}
  %atomic = alloca i8, i64 %n
  %own = alloca i8, i64 %n
  call void @region(ptr %captured)
  store i8 1, ptr %marked
  atomicrmw add ptr %atomic, i8 1 monotonic
  store i8 1, ptr %own
  ret void
}

; CHECK-LABEL: @late_variable(
; CHECK-NOT: @__omp_rt
define void @late_variable() {
  br label %later
later:
  %variable = alloca i32
  call void @use(ptr %variable)
  ret void
}
