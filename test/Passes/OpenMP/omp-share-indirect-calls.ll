; Many calls that can reach the same many functions go through one function.
; RUN: offload-opt -passes=omp-share-indirect-calls,verify -S < %s | FileCheck %s
; None do if a call through a pointer may lead to a parallel region.
; RUN: sed 's/^;forks//' %s | offload-opt -passes=omp-share-indirect-calls -S \
; RUN:   | not grep indirect_call

;forks@Forking = global ptr @fork
;forksdeclare void @__omp_rt_enter_alone()
;forksdefine void @fork() { call void @__omp_rt_enter_alone() ret void }

@Table = global [9 x ptr] [ptr @f0, ptr @f1, ptr @f2, ptr @f3, ptr @f4, ptr @f5, ptr @f6, ptr @f7, ptr @f8]
declare i32 @f0(i32)
declare i32 @f1(i32)
declare i32 @f2(i32)
declare i32 @f3(i32)
declare i32 @f4(i32)
declare i32 @f5(i32)
declare i32 @f6(i32)
declare i32 @f7(i32)
declare i32 @f8(i32)

; CHECK-LABEL: @many(
; CHECK-COUNT-5: call i32 @indirect_call(i32 {{[0-9]}}, ptr %pointer)
define void @many(ptr %pointer) {
  call i32 %pointer(i32 0)
  call i32 %pointer(i32 1)
  call i32 %pointer(i32 2)
  call i32 %pointer(i32 3)
  call i32 %pointer(i32 4)
  ret void
}

; These can reach only two functions.
; CHECK-LABEL: @few_targets(
; CHECK-COUNT-5: call i32 %pointer(
define void @few_targets(ptr %pointer) {
  call i32 %pointer(i32 0), !callees !0
  call i32 %pointer(i32 1), !callees !0
  call i32 %pointer(i32 2), !callees !0
  call i32 %pointer(i32 3), !callees !0
  call i32 %pointer(i32 4), !callees !0
  ret void
}

; This is the only call of its type.
; CHECK-LABEL: @few_calls(
; CHECK-NEXT: call void %pointer(
define void @few_calls(ptr %pointer) {
  call void %pointer(i32 0)
  ret void
}

; CHECK: noinline
; CHECK-NEXT: define internal i32 @indirect_call(i32 %0, ptr %1)
; CHECK-NEXT: [[RESULT:%.*]] = call i32 %1(i32 %0)
; CHECK-NEXT: ret i32 [[RESULT]]

!0 = !{ptr @f0, ptr @f1}
