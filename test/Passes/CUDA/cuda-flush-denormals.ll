; RUN: offload-opt -passes=cuda-flush-denormals -S %s | FileCheck %s
; Only definitions, and only their float arithmetic, may flush.

target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @defined() #0
define void @defined() {
  ret void
}

; CHECK: declare void @declared(){{$}}
declare void @declared()

; CHECK: attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
