; RUN: offload-opt -passes=weaken-restrict -S %s | FileCheck %s
; A function that reaches a barrier keeps noalias only on what it does not write.

; CHECK: define void @waits(ptr %written, ptr noalias readonly %read)
define void @waits(ptr noalias %written, ptr noalias readonly %read) {
  call void @helper()
  ret void
}

define void @helper() {
  call void @zep.barrier()
  ret void
}

; CHECK: define void @alone(ptr noalias %written)
define void @alone(ptr noalias %written) {
  ret void
}

declare void @zep.barrier() convergent
