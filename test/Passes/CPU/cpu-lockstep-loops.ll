; RUN: offload-opt -passes=cpu-lockstep-loops -S %s | FileCheck %s
; Items that touch neighbouring memory in each iteration run the loop together. Items
; that each walk through a row of their own do not.

; CHECK-LABEL: @zep_k_columns.entry(
; CHECK:         %i = phi
; CHECK-NEXT:    call void @zep.barrier()
define void @zep_k_columns.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
start:
  %data = load ptr, ptr %args
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %row = mul nsw i32 %i, 1024
  %index = add nsw i32 %row, %x
  %p = getelementptr inbounds float, ptr %data, i32 %index
  store float 0.0, ptr %p
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @zep_k_rows.entry(
; CHECK-NOT:     call
define void @zep_k_rows.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
start:
  %data = load ptr, ptr %args
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %row = mul nsw i32 %x, 1024
  %index = add nsw i32 %row, %i
  %p = getelementptr inbounds float, ptr %data, i32 %index
  store float 0.0, ptr %p
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
