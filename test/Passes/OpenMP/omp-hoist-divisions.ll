; A loop multiplies in place of dividing by an invariant, unless the operands are large.
; RUN: offload-opt -passes=omp-hoist-divisions -S < %s | FileCheck %s

; CHECK: [[FACTOR:%.*]] = udiv i32 -1,
; CHECK: loop:
; CHECK: [[LARGE:%.*]] = icmp ugt i64 {{.*}}, 4294967295
; CHECK: zext i32 [[FACTOR]] to i64
; CHECK: mul nuw i64
; CHECK: br i1 [[LARGE]]
; CHECK: %invariant = udiv i64 %i, %n
; CHECK: phi i64
; CHECK-NEXT: %varying = udiv i64 %n, %i
; CHECK-NEXT: %constant = udiv i64 %i, 3
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [1, %entry], [%next, %loop]
  %invariant = udiv i64 %i, %n
  %varying = udiv i64 %n, %i
  %constant = udiv i64 %i, 3
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
