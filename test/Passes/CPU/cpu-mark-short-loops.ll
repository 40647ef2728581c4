; RUN: offload-opt -passes=cpu-mark-short-loops -S %s | FileCheck %s
; A loop of few iterations is marked for full unrolling. A long one is not.

; CHECK-LABEL: @zep_k_short.entry(
; CHECK:         br i1 %again, label %loop, label %exit, !llvm.loop
define void @zep_k_short.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  store i32 %i, ptr %storage
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 8
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @zep_k_long.entry(
; CHECK:         br i1 %again, label %loop, label %exit{{$}}
define void @zep_k_long.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  store i32 %i, ptr %storage
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 100
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: !{!"llvm.loop.unroll.full"}
