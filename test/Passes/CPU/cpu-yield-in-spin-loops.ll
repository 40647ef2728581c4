; RUN: offload-opt -passes=cpu-yield-in-spin-loops -S %s | FileCheck %s
; A loop that polls yields. A lock-free update makes progress alone, and does not.

; CHECK-LABEL: @polls(
; CHECK:         call void @zep.cpu.yield()
; CHECK-NEXT:    br i1 %unset
define void @polls(ptr %flag) {
  br label %loop
loop:
  %seen = load atomic i32, ptr %flag acquire, align 4
  %unset = icmp eq i32 %seen, 0
  br i1 %unset, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @updates(
; CHECK-NOT:     call
define void @updates(ptr %p) {
start:
  br label %loop
loop:
  %old = phi i32 [ 0, %start ], [ %seen, %loop ]
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr %p, i32 %old, i32 %new monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A counted loop around a lock leaves the yield to the lock's own loop.
; CHECK-LABEL: @counts(
; CHECK:         call void @zep.cpu.yield()
; CHECK-NEXT:    br i1 %held
; CHECK-NOT:     call
; CHECK:         ret void
define void @counts(ptr %lock, i32 %n) {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %locked ]
  br label %try
try:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %held = icmp ne i32 %old, 0
  br i1 %held, label %try, label %locked
locked:
  store atomic i32 0, ptr %lock release, align 4
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
