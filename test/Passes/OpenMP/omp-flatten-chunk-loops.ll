; With chunks of 1, the loop over a chunk runs exactly once. Larger chunks stay.
; RUN: offload-opt -passes=omp-flatten-chunk-loops -S < %s | FileCheck %s
; RUN: sed 's/i32 1, i32 1)/i32 1, i32 4)/' %s | offload-opt -passes=omp-flatten-chunk-loops -S | not grep 'phi i1'

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare i1 @test()

; CHECK: chunk:
; CHECK-NEXT: [[FIRST:%.*]] = phi i1 [ false, %body ], [ true, %chunks ]
; CHECK: br i1 [[FIRST]], label %body, label %step
; CHECK: store i32 %next.lower, ptr %upper
define void @f(ptr %lower, ptr %upper, ptr %stride) {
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
