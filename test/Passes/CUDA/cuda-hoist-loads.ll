; RUN: offload-opt -passes=cuda-hoist-loads -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; A load moves with its address.
; CHECK-LABEL: define void @moved
; CHECK-NEXT:    %next = add
; CHECK-NEXT:    %at = getelementptr
; CHECK-NEXT:    %y = load
; CHECK-NEXT:    %root = call
define void @moved(ptr %p, i32 %i, float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %next = add i32 %i, 1
  %at = getelementptr float, ptr %p, i32 %next
  %y = load float, ptr %at
  ret void
}

; A load stays behind a store, a barrier, a division that gives its address, and
; an approximate division. A volatile load stays too.
; CHECK-LABEL: define void @kept
; CHECK-NEXT:    fdiv
; CHECK-NEXT:    store
; CHECK-NEXT:    load
; CHECK-NEXT:    fdiv
; CHECK-NEXT:    barrier
; CHECK-NEXT:    load
; CHECK-NEXT:    fdiv
; CHECK-NEXT:    fptosi
; CHECK-NEXT:    getelementptr
; CHECK-NEXT:    load
; CHECK-NEXT:    load volatile
; CHECK-NEXT:    fdiv afn
; CHECK-NEXT:    load
define void @kept(ptr %p, ptr %q, float %x) {
  %a = fdiv float 1.0, %x
  store float %a, ptr %q
  %stored = load float, ptr %p
  %b = fdiv float 2.0, %x
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %shared = load float, ptr %p
  %c = fdiv float 3.0, %x
  %index = fptosi float %c to i32
  %at = getelementptr float, ptr %p, i32 %index
  %indexed = load float, ptr %at
  %polled = load volatile float, ptr %p
  %d = fdiv afn float 4.0, %x
  %late = load float, ptr %p
  ret void
}
