; RUN: offload-opt -passes=cpu-drop-restrict -S %s | FileCheck %s
; While an item waits, others use the memory, so even read-only parameters lose noalias.

; CHECK: define void @waits(ptr readonly %p)
define void @waits(ptr noalias readonly %p) {
  call void @zep.barrier()
  ret void
}

; CHECK: define void @alone(ptr noalias %p)
define void @alone(ptr noalias %p) {
  ret void
}

declare void @zep.barrier() convergent
