; RUN: offload-opt -passes=cpu-share-strided-loops -S %s | FileCheck %s
; The group repeats a grid-stride loop while any item is active. A loop with a fixed step
; is not a grid-stride loop.

; CHECK-LABEL: @zep_k_strided.entry(
; CHECK:       iteration:
; CHECK:         br i1 {{.*}}, label %loop, label %iteration.end
; CHECK:       iteration.end:
; CHECK:         call void @zep.cpu.vote(i1
; CHECK-NEXT:    call void @zep.barrier()
; CHECK:         [[ANY:%.*]] = call i1 @zep.cpu.tally()
; CHECK-NEXT:    br i1 [[ANY]], label %iteration,
define void @zep_k_strided.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
start:
  %field = getelementptr inbounds i8, ptr %group, i64 24
  %size = load i32, ptr %field
  br label %loop
loop:
  %i = phi i32 [ %x, %start ], [ %next, %loop ]
  store i32 %i, ptr %storage
  %next = add i32 %i, %size
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @zep_k_consecutive.entry(
; CHECK-NOT:     call
define void @zep_k_consecutive.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
start:
  br label %loop
loop:
  %i = phi i32 [ %x, %start ], [ %next, %loop ]
  store i32 %i, ptr %storage
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
