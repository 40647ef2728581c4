; An address becomes a number, and a call a switch over the functions of its type.
; RUN: offload-opt -passes=omp-direct-calls -S < %s | FileCheck %s --implicit-check-not=call_lookup

; If a function is `declare target indirect`, the pointer may be the host's.
; RUN: sed 's/i32 0, i32 0}/i32 8, i32 0}/' %s | offload-opt -passes=omp-direct-calls -S | grep 'call ptr @__llvm_omp_indirect_call_lookup(ptr %%pointer)'

; CHECK: @Table = global [2 x ptr] [ptr inttoptr (i64 [[NUMBER:[0-9]+]] to ptr), ptr inttoptr
@Table = global [2 x ptr] [ptr @suits, ptr @other_type]
declare i32 @suits(i32)
declare i32 @other_type(float)
declare i32 @never_taken(i32)

; CHECK: switch i64
; CHECK-NEXT: i64 [[NUMBER]], label
; CHECK-NEXT: ]
; CHECK: call void @__omp_bad_indirect_call(i1 false)
; CHECK: call i32 @suits(i32 1)
define i32 @f(ptr %pointer) {
  %result = call i32 %pointer(i32 1)
  ret i32 %result
}

!omp_offload.info = !{!0}
!0 = !{i32 1, !"Table", i32 0, i32 0}
