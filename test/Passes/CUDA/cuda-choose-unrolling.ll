; RUN: offload-opt -passes=cuda-choose-unrolling -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @strided
; CHECK: label %exit, !llvm.loop [[STRIDED:![0-9]+]]
define float @strided(ptr %p, i32 %n, i32 %stride) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%new, %loop]
  %at = getelementptr float, ptr %p, i32 %i
  %x = load float, ptr %at
  %new = fadd float %sum, %x
  %power0 = fmul float %x, %x
  %power1 = fmul float %x, %x
  %power2 = fmul float %x, %x
  %power3 = fmul float %x, %x
  %power4 = fmul float %x, %x
  %power5 = fmul float %x, %x
  %next = add nsw i32 %i, %stride
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %new
}

; CHECK-LABEL: @counted
; CHECK: label %exit, !llvm.loop [[COUNTED:![0-9]+]]
define float @counted(ptr %p, i32 %n, i32 %stride) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%new, %loop]
  %at = getelementptr float, ptr %p, i32 %i
  %x = load float, ptr %at
  %new = fadd float %sum, %x
  %power0 = fmul float %x, %x
  %power1 = fmul float %x, %x
  %power2 = fmul float %x, %x
  %power3 = fmul float %x, %x
  %power4 = fmul float %x, %x
  %power5 = fmul float %x, %x
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret float %new
}

; A store keeps the next iteration's load waiting in any case.
; CHECK-LABEL: @storing
; CHECK: label %exit, !llvm.loop [[STORING:![0-9]+]]
define float @storing(ptr %p, i32 %n, i32 %stride) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%new, %loop]
  %at = getelementptr float, ptr %p, i32 %i
  %x = load float, ptr %at
  %new = fadd float %sum, %x
  store float %new, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %new
}

; Inside another loop, a variable stride would cost too many registers.
; CHECK-LABEL: @nested
; CHECK: label %latch, !llvm.loop [[NESTED:![0-9]+]]
define void @nested(ptr %p, i32 %n, i32 %stride, i1 %again) {
entry:
  br label %outer
outer:
  br label %loop
loop:
  %i = phi i32 [0, %outer], [%next, %loop]
  %at = getelementptr float, ptr %p, i32 %i
  %x = load float, ptr %at
  %next = add nsw i32 %i, %stride
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %latch
latch:
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: @hinted
; CHECK: label %exit, !llvm.loop [[HINTED:![0-9]+]]
define float @hinted(ptr %p, i32 %n, i32 %stride) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%new, %loop]
  %at = getelementptr float, ptr %p, i32 %i
  %x = load float, ptr %at
  %new = fadd float %sum, %x
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret float %new
}

; CHECK-DAG: [[STRIDED]] = distinct {{.*}}, [[FOUR:![0-9]+]]}
; CHECK-DAG: [[FOUR]] = !{!"llvm.loop.unroll.count", i32 4}
; CHECK-DAG: [[COUNTED]] = distinct {{.*}}, [[EIGHT:![0-9]+]]}
; CHECK-DAG: [[EIGHT]] = !{!"llvm.loop.unroll.count", i32 8}
; CHECK-DAG: [[SCALAR:![0-9]+]] = !{!"llvm.loop.isvectorized", i32 1}
; CHECK-DAG: [[STORING]] = distinct !{[[STORING]], [[SCALAR]]}
; CHECK-DAG: [[NESTED]] = distinct !{[[NESTED]], [[SCALAR]], !{{[0-9]+}}}
; CHECK-DAG: [[HINTED]] = distinct !{[[HINTED]], !{{[0-9]+}}, [[SCALAR]]}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
