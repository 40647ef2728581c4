; With chunks of 1, the loop over a chunk runs exactly once, and the counter is
; tested before its step, which may overflow. Larger chunks stay.
; RUN: offload-opt -passes=omp-flatten-chunk-loops -S < %s | FileCheck %s
; RUN: sed 's/i32 1, i32 1)/i32 1, i32 4)/' %s | offload-opt -passes=omp-flatten-chunk-loops -S | not grep 'phi i1'

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_init_4u(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare i1 @test()

; CHECK-LABEL: @chunks(
; CHECK: chunk:
; CHECK-NEXT: [[FIRST:%.*]] = phi i1 [ false, %body ], [ true, %chunks ]
; CHECK: br i1 [[FIRST]], label %body, label %step
; CHECK: icmp slt i32 %old.lower,
; CHECK-NOT: store {{.*}} %upper
define void @chunks(ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  br label %chunks
chunks:
  %more = call i1 @test()
  br i1 %more, label %chunk, label %end
chunk:
  %inside = call i1 @test()
  br i1 %inside, label %body, label %step
body:
  br label %chunk
step:
  %by = load i32, ptr %stride
  %old.lower = load i32, ptr %lower
  %next.lower = add i32 %old.lower, %by
  store i32 %next.lower, ptr %lower
  %old.upper = load i32, ptr %upper
  %next.upper = add i32 %old.upper, %by
  store i32 %next.upper, ptr %upper
  br label %chunks
end:
  ret void
}

; CHECK-LABEL: @combined(
; CHECK: [[ENTERS:%.*]] = icmp ult i32
; CHECK: [[LIMIT:%.*]] = call i32 @llvm.usub.sat.i32(
; CHECK: [[MORE:%.*]] = phi i1 [ [[REPEATS:%.*]], %body ], [ [[ENTERS]], %entry ]
; CHECK: br i1 [[MORE]], label %body
; CHECK: [[REPEATS]] = icmp ult i32 %i, [[LIMIT]]
define void @combined(ptr %lower, ptr %upper, ptr %stride) {
entry:
  call void @__kmpc_for_static_init_4u(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %first = load i32, ptr %lower
  br label %loop
loop:
  %i = phi i32 [%first, %entry], [%next, %body]
  %inside = call i1 @test()
  br i1 %inside, label %body, label %end
body:
  %by = load i32, ptr %stride
  %next = add i32 %i, %by
  br label %loop
end:
  ret void
}
