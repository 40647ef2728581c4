; RUN: offload-opt -passes=cpu-expand-private-variables -S %s | FileCheck %s
; With a barrier, each item needs its own copy of a variable. Without one, the items can
; use the same copy in turn.

; CHECK-LABEL: @zep_k_waits.entry(
; CHECK-NEXT:    [[ARRAY:%.*]] = getelementptr inbounds i8, ptr %storage, i64 0
; CHECK-NEXT:    [[OWN:%.*]] = getelementptr inbounds [40 x i8], ptr [[ARRAY]], i64 %linear
; CHECK-NEXT:    store i32 %x, ptr [[OWN]]
define void @zep_k_waits.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %variable = alloca [10 x i32]
  call void @llvm.lifetime.start.p0(ptr %variable)
  store i32 %x, ptr %variable
  call void @zep.barrier()
  ret void
}

; CHECK-LABEL: @zep_k_alone.entry(
; CHECK-NEXT:    alloca [10 x i32]
define void @zep_k_alone.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %variable = alloca [10 x i32]
  store i32 %x, ptr %variable
  ret void
}

declare void @zep.barrier() convergent
