; RUN: offload-opt -passes=cpu-inline-synchronization -S %s | FileCheck %s
; Calls that reach a barrier are inlined, even noinline ones, unless they may recurse.

; CHECK-LABEL: @zep_k_plain.entry(
; CHECK-NEXT:    call void @zep.barrier()
; CHECK-NEXT:    call void @computes()
define void @zep_k_plain.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  call void @waits()
  call void @computes()
  ret void
}

; CHECK-LABEL: @zep_k_recursive.entry(
; CHECK-NEXT:    call void @recurses()
define void @zep_k_recursive.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  call void @recurses()
  ret void
}

define void @waits() noinline {
  call void @zep.barrier()
  ret void
}

define void @recurses() {
  call void @waits()
  call void @recurses()
  ret void
}

define void @computes() {
  ret void
}

declare void @zep.barrier() convergent
