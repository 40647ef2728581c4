; RUN: offload-opt -passes=cuda-flush-denormals -S %s | FileCheck %s
; Only definitions, and only their float arithmetic, may flush.

target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @defined() #0
; CHECK-NEXT: call float @llvm.nvvm.ex2.approx.ftz.f32(
; CHECK-NEXT: call float @llvm.nvvm.lg2.approx.ftz.f(
define void @defined() {
  call float @llvm.nvvm.ex2.approx.f32(float 1.0)
  call float @llvm.nvvm.lg2.approx.f(float 1.0)
  ret void
}

; CHECK: declare void @declared(){{$}}
declare void @declared()

; CHECK: attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
