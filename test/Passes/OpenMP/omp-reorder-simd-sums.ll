; A simd loop's sum may be reordered. A recurrence that is no sum may not, and
; neither may the sum of another loop.
; RUN: offload-opt -passes=omp-reorder-simd-sums -S < %s | FileCheck %s
; RUN: sed 's/i1 true/i1 false/' %s | offload-opt -passes=omp-reorder-simd-sums -S | not grep reassoc

; CHECK: [[PRODUCT:%.*]] = fmul contract float %x, %x
; CHECK-NEXT: fadd reassoc contract float %sum, [[PRODUCT]]
; CHECK-NEXT: %half = fmul float
; CHECK-NEXT: %next.mean = fadd float
define float @f(float %x, i1 %more) {
entry:
  br label %loop
loop:
  %sum = phi float [0.0, %entry], [%next.sum, %loop]
  %mean = phi float [0.0, %entry], [%next.mean, %loop]
  %next.sum = call float @llvm.fmuladd.f32(float %x, float %x, float %sum)
  %half = fmul float %mean, 0.5
  %next.mean = fadd float %half, %x
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  %both = fadd float %next.sum, %next.mean
  ret float %both
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
