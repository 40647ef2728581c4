; What SPIR-V lacks becomes a compare-and-swap of 32 or 64 bits.
; RUN: offload-opt -passes=spirv-lower-atomics -S < %s | FileCheck %s

; CHECK-LABEL: @narrow(
; CHECK: and i64 {{.*}}, 3
; CHECK: add i8
; CHECK: cmpxchg ptr {{.*}}, i32 {{.*}} seq_cst
define void @narrow(ptr %p) {
  atomicrmw add ptr %p, i8 1 seq_cst
  ret void
}

; CHECK-LABEL: @no_instruction(
; CHECK: cmpxchg ptr %p, i64
define void @no_instruction(ptr %p) {
  atomicrmw nand ptr %p, i64 1 monotonic
  ret void
}

; CHECK-LABEL: @has_instruction(
; CHECK-NEXT: atomicrmw add ptr %p, i32 1
; CHECK-NEXT: atomicrmw fadd ptr %p, float -1.0
; CHECK-NEXT: load atomic i32
define void @has_instruction(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  atomicrmw fsub ptr %p, float 1.0 monotonic
  load atomic float, ptr %p monotonic, align 4
  ret void
}

; CHECK-LABEL: @private(
; CHECK-NOT: atomic
; CHECK: store i32
define void @private() {
  %p = alloca i32
  atomicrmw add ptr %p, i32 1 monotonic
  ret void
}
