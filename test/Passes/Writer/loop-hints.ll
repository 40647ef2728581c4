; Hints for loops, and the permission to reorder a sum, reach the SPIR-V.
; RUN: llvm-as %s -o %t.bc
; RUN: %{build}/libexec/level-zero/spirv-link --passes=check-ir %t.bc -o %t.spv
; RUN: spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s

target datalayout = "e-i64:64-n8:16:32:64"

; CHECK: FPFastMathMode AllowReassoc
; CHECK: OpLoopMerge {{.*}} Unroll
; CHECK: OpLoopMerge {{.*}} DontUnroll
; CHECK: OpLoopMerge {{.*}} DependencyInfinite|PartialCount 4
; An access outside the independent group voids the promise of simd.
; CHECK-NOT: OpLoopMerge
define spir_kernel void @kernel(ptr %p, i32 %n, float %x) {
entry:
  %more = icmp eq i32 %n, 0
  br label %unrolled
unrolled:
  br i1 %more, label %unrolled, label %rolled, !llvm.loop !0
rolled:
  br i1 %more, label %rolled, label %simd, !llvm.loop !1
simd:
  %sum = fadd reassoc float %x, %x
  store float %sum, ptr %p, !llvm.access.group !4
  br i1 %more, label %simd, label %dependent, !llvm.loop !2
dependent:
  store float %sum, ptr %p
  br i1 %more, label %dependent, label %end, !llvm.loop !3
end:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
!2 = distinct !{!2, !5, !6, !{!"llvm.loop.unroll.count", i32 4}}
!3 = distinct !{!3, !5, !6}
!4 = distinct !{}
!5 = !{!"llvm.loop.vectorize.enable", i1 true}
!6 = !{!"llvm.loop.parallel_accesses", !4}

!llvm.commandline = !{!7}
!7 = !{!"level-zero.cfg/2"}
