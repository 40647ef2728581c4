; A loop multiplies in place of dividing by an invariant, unless the operands are large.
; RUN: offload-opt -passes=omp-hoist-divisions -S < %s | FileCheck %s

; CHECK: [[FACTOR:%.*]] = fdiv arcp contract float 0x3FEFFFFE00000000,
; CHECK: loop:
; CHECK: @llvm.fmuladd.f32(float {{.*}}, float [[FACTOR]],
; CHECK: again:
; CHECK: br i1 {{.*}}, label %again
; CHECK: divide:
; CHECK: udiv i64 %i,
; CHECK: phi i32
; CHECK: or i64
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
