; RUN: offload-opt -passes=cpu-cut-regions -S %s | FileCheck %s
; A uniform branch around a barrier ends a region, and a new one starts where the paths
; meet. A kernel without barriers stays one region.

; CHECK-LABEL: @zep_k_waits.entry(
; CHECK:         br i1 %some, label %[[THEN:.*]], label %[[ELSE:.*]]
; CHECK:       [[THEN]]:
; CHECK-NEXT:    call void @zep.barrier()
; CHECK:       [[ELSE]]:
; CHECK-NEXT:    call void @zep.barrier()
; CHECK:       {{^}}exit:
; CHECK-NEXT:    call void @zep.barrier()
define void @zep_k_waits.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" "zep-cpu-synchronizes" {
  %n = load i32, ptr %args
  %some = icmp eq i32 %n, 0
  br i1 %some, label %then, label %exit
then:
  call void @zep.barrier()
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @zep_k_alone.entry(
; CHECK-NOT:     call
define void @zep_k_alone.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %n = load i32, ptr %args
  %some = icmp eq i32 %n, 0
  br i1 %some, label %then, label %exit
then:
  store i32 %x, ptr %storage
  br label %exit
exit:
  ret void
}

declare void @zep.barrier() convergent
