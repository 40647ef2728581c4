; RUN: offload-opt -passes=cuda-lower-atomics -S %s | FileCheck %s
; RUN: llc -mcpu=sm_70 -mattr=+ptx78 %s -o - | FileCheck %s --check-prefix=LLVM
; Order becomes fences, system scope becomes atom.sys, and private memory is tested for.

target triple = "nvptx64-nvidia-cuda"

; If these checks fail, LLVM keeps order and scope itself, and the pass need not.
; LLVM-LABEL: .entry ordered
; LLVM-NOT:     fence
; LLVM:         atom.global.add.u32

; CHECK-LABEL: @ordered(
; CHECK-NEXT:    fence release
; CHECK-NEXT:    call i32 asm sideeffect "atom.relaxed.sys.add.u32
; CHECK-NEXT:    fence acquire
define ptx_kernel void @ordered(ptr %p) {
  atomicrmw add ptr %p, i32 1 acq_rel
  ret void
}

; CHECK-LABEL: @relaxed(
; CHECK-NEXT:    atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
; CHECK-NEXT:    ret void
define ptx_kernel void @relaxed(ptr %p) {
  atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
  ret void
}

; CHECK-LABEL: @maybe_private(
; CHECK-NEXT:    call i1 @llvm.nvvm.isspacep.local(ptr %p)
; CHECK:         store i32 {{.*}}, ptr %p
; CHECK:         atomicrmw add
define void @maybe_private(ptr %p) {
  atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
  ret void
}
