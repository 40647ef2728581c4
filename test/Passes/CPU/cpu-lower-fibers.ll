; RUN: offload-opt -passes=cpu-lower-fibers -S %s | FileCheck %s
; Synchronization becomes calls of the scheduler. Atomics get a step only where a lane may
; spin.

; CHECK-LABEL: @waits(
; CHECK-NEXT:    call void @zep.cpu.barrier(i32 {{[0-9]+}})
; CHECK-NEXT:    [[MASK:%.*]] = call i32 @zep.cpu.converge(i32 {{[0-9]+}})
; CHECK-NEXT:    call i32 @zep.cpu.shuffle(i32 [[MASK]], i32 5, i32 0)
; CHECK-NEXT:    call i32 @zep.cpu.ballot(i32 [[MASK]], i32 1)
; CHECK-NEXT:    atomicrmw
define void @waits(ptr %p) {
  call void @zep.barrier()
  %mask = call i32 @zep.subgroup.active()
  call i32 @zep.subgroup.shuffle(i32 %mask, i32 5, i32 0)
  call i32 @zep.subgroup.ballot(i32 %mask, i1 true)
  atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @spins(
; CHECK-NEXT:    call void @zep.cpu.step(i32 {{[0-9]+}})
; CHECK-NEXT:    atomicrmw
define void @spins(ptr %p) {
  atomicrmw xchg ptr %p, i32 1 monotonic
  call void @zep.cpu.yield()
  ret void
}

declare void @zep.barrier() convergent
declare i32 @zep.subgroup.active() convergent
declare i32 @zep.subgroup.shuffle(i32, i32, i32) convergent
declare i32 @zep.subgroup.ballot(i32, i1) convergent
declare void @zep.cpu.yield()
