; RUN: offload-opt -passes=cpu-rejoin-after-traps -S %s | FileCheck %s
; In an entry, the path through a trap seems to join the other items again.

; CHECK-LABEL: @zep_k_k.entry(
; CHECK:         br i1 %bad, label %trap, label %rest
; CHECK:       trap:
; CHECK-NEXT:    call void @zep.cpu.fail(i32 1)
; CHECK-NEXT:    br label %rest
define void @zep_k_k.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  %bad = icmp eq i32 %x, 5
  br i1 %bad, label %fail, label %rest
fail:
  call void @zep.cpu.fail(i32 1)
  unreachable
rest:
  ret void
}

; CHECK-LABEL: @helper(
; CHECK:         unreachable
define void @helper(i32 %x) {
  %bad = icmp eq i32 %x, 5
  br i1 %bad, label %fail, label %rest
fail:
  call void @zep.cpu.fail(i32 1)
  unreachable
rest:
  ret void
}

declare void @zep.cpu.fail(i32) noreturn
