; RUN: offload-opt -passes=cpu-create-group-functions -S %s | FileCheck %s --implicit-check-not='call void @zep.barrier'
; Regions are wrapped in item loops, and the barrier disappears. An entry that runs on
; fibers stays an item function.

; CHECK-LABEL: define void @zep_k_fibers.entry(ptr %group, i32 %x
; CHECK:         call void @zep.barrier()
define void @zep_k_fibers.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="fibers" {
  store i32 1, ptr %args
  br label %stop
stop:
  call void @zep.barrier()
  br label %after
after:
  store i32 2, ptr %args
  ret void
}

; Each region has loops of its own, in which the items' accesses are independent.
; CHECK-LABEL: define void @zep_k_loops.entry(ptr noalias align 8 %0, ptr noalias align 8 %1, ptr noalias align 8 %2)
; CHECK:         store i32 1, ptr %1, {{.*}}!llvm.access.group
; CHECK-COUNT-2: !llvm.loop
; CHECK:         store i32 2, ptr %1, {{.*}}!llvm.access.group
; CHECK-COUNT-2: !llvm.loop
define void @zep_k_loops.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  store i32 1, ptr %args
  br label %stop
stop:
  call void @zep.barrier()
  br label %after
after:
  store i32 2, ptr %args
  ret void
}

; One pair of loops dispatches each item to the region that it has reached.
; CHECK-LABEL: define void @zep_k_steps.entry(
; CHECK:         call void @llvm.memset
; CHECK:         switch i32
; CHECK-NOT:     !llvm.loop
; CHECK-DAG:     store i32 1, ptr %1
; CHECK-DAG:     store i32 2, ptr %1
; CHECK-COUNT-2: !llvm.loop
define void @zep_k_steps.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="steps" {
  store i32 1, ptr %args
  br label %stop
stop:
  call void @zep.barrier()
  br label %after
after:
  store i32 2, ptr %args
  ret void
}

declare void @zep.barrier() convergent
