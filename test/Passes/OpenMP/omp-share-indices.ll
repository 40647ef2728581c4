; Indices that differ by parameters and constants share their arithmetic.
; RUN: offload-opt -passes=omp-share-indices,instsimplify -S < %s | FileCheck %s

define void @stencil(ptr %a, i32 %n, i32 %j, ptr %counter) {
entry:
  br label %loop
loop:
  %i = load volatile i32, ptr %counter
  %row = mul nsw i32 %i, %n
  %first = sext i32 %row to i64
  %p = getelementptr inbounds float, ptr %a, i64 %first
  store float 0.0, ptr %p

  ; (i + 2) * n - 1
  ; CHECK: [[N:%.*]] = sext i32 %n to i64
  ; CHECK-NEXT: [[ROWS:%.*]] = mul i64 2, [[N]]
  ; CHECK-NEXT: [[BASE:%.*]] = getelementptr float, ptr %a, i64 [[ROWS]]
  ; CHECK-NEXT: [[NEAR:%.*]] = getelementptr float, ptr [[BASE]], i64 %first
  ; CHECK-NEXT: [[LEFT:%.*]] = getelementptr float, ptr [[NEAR]], i64 -1
  ; CHECK-NEXT: store float 1.{{.*}}, ptr [[LEFT]]
  %below = add nsw i32 %i, 2
  %below.row = mul nsw i32 %below, %n
  %left = sub nsw i32 %below.row, 1
  %second = sext i32 %left to i64
  %q = getelementptr inbounds float, ptr %a, i64 %second
  store float 1.0, ptr %q

  ; This sum may wrap around.
  ; CHECK: %r = getelementptr inbounds float, ptr %a, i64 %third
  %wrapping = add i32 %row, 1
  %third = sext i32 %wrapping to i64
  %r = getelementptr inbounds float, ptr %a, i64 %third
  store float 2.0, ptr %r

  ; This one differs by a value of the loop.
  ; CHECK: %s = getelementptr inbounds float, ptr %a, i64 %fourth
  %diagonal = add nsw i32 %row, %i
  %fourth = sext i32 %diagonal to i64
  %s = getelementptr inbounds float, ptr %a, i64 %fourth
  store float 3.0, ptr %s
  br label %loop
}
