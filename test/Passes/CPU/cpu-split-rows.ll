; RUN: offload-opt -passes=cpu-split-rows -S %s | FileCheck %s
; A loop that divides its counter becomes a nest. One with another step stays, and
; so does the loop of a kernel that uses its local id.
; RUN: sed 's/%i, 1$/%i, 2/' %s | offload-opt -passes=cpu-split-rows -S | not grep row.end
; RUN: sed 's/store i32 0/store i32 %x/' %s | offload-opt -passes=cpu-split-rows -S | not grep row.end

; CHECK:       loop:
; CHECK-NEXT:    %column = phi i64 [ 0, %row ]
; CHECK-NOT:     {{sdiv|srem}}
; CHECK:         br i1 {{.*}}, label %row.end, label %loop
; CHECK:       row:
; CHECK:         sdiv i64 {{.*}}, %width
; CHECK:         srem i64 {{.*}}, %width
define void @zep_k_nest.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
start:
  %width = load i64, ptr %args
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %q = sdiv i64 %i, %width
  %r = srem i64 %i, %width
  %p = getelementptr [1024 x i32], ptr %storage, i64 %q, i64 %r
  store i32 0, ptr %p
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, 100000
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
