; A task lives on the stack, and its entry is called directly.
; RUN: offload-opt -passes=omp-expand-tasks -S < %s | FileCheck %s --implicit-check-not=__omp_rt_run_task

declare ptr @__kmpc_omp_task_alloc(ptr, i32, i32, i64, i64, ptr)
declare i32 @__kmpc_omp_task(ptr, i32, ptr)
declare ptr @__omp_rt_new_task(ptr, i32, i64)

define internal void @__omp_rt_run_task(ptr %task, ptr %entry) {
  call void %entry(ptr %task)
  ret void
}

define internal void @entry(ptr %task) {
  ret void
}

; A header of 64 bytes, the task's 40, and 8 for its shared variables.
; CHECK-LABEL: define void @f(
; CHECK-NEXT: [[MEMORY:%.*]] = alloca [112 x i8], align 64
; CHECK-NEXT: [[TASK:%.*]] = call ptr @__omp_rt_new_task(ptr [[MEMORY]], i32 1, i64 40)
; CHECK-NEXT: call void @entry(ptr [[TASK]])
; CHECK-NEXT: ret void
define void @f() {
  %task = call ptr @__kmpc_omp_task_alloc(ptr null, i32 0, i32 1, i64 40, i64 4, ptr @entry)
  call i32 @__kmpc_omp_task(ptr null, i32 0, ptr %task)
  ret void
}

; An untied task schedules its own next part, and that call stays.
; CHECK-LABEL: define void @untied(
; CHECK-NEXT: call i32 @__kmpc_omp_task(
define void @untied(ptr %self) {
  call i32 @__kmpc_omp_task(ptr null, i32 0, ptr %self)
  ret void
}
