; RUN: offload-opt -passes=cpu-interleave-strided-loops -S %s | FileCheck %s
; A grid-stride loop with a second exit gets a barrier, and its kernel runs in steps. A
; plain one is left to cpu-share-strided-loops.

; CHECK: @zep_k_breaks.entry({{.*}}) [[STEP:#[0-9]+]]
; CHECK:      call void @zep.barrier()
; CHECK-NEXT: br label %loop
define void @zep_k_breaks.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
start:
  %field = getelementptr inbounds i8, ptr %group, i64 24
  %size = load i32, ptr %field
  br label %loop
loop:
  %i = phi i32 [ %x, %start ], [ %next, %latch ]
  %found = icmp eq i32 %i, 77
  br i1 %found, label %exit, label %latch
latch:
  %next = add i32 %i, %size
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: @zep_k_plain.entry({{.*}}) [[LOOP:#[0-9]+]]
; CHECK-NOT: call
define void @zep_k_plain.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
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

; CHECK: attributes [[STEP]] = { "zep-cpu-schedule"="steps" }
; CHECK: attributes [[LOOP]] = { "zep-cpu-schedule"="loops" }
