; RUN: offload-opt -passes=cpu-split-at-barriers -S %s | FileCheck %s
; Each value crosses the barrier in the cheapest way. On fibers nothing is needed.

; A uniform value stays in one variable.
; CHECK-LABEL: @zep_k_uniform.entry(
; CHECK-NEXT:    [[VARIABLE:%.*]] = alloca i32, align 4, !zep.uniform
; CHECK-NOT:     %storage
; CHECK:         call void @zep.barrier()
; CHECK-NEXT:    br label
; CHECK:         load i32, ptr [[VARIABLE]]
define void @zep_k_uniform.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %n = load i32, ptr %args
  %value = mul i32 %n, 3
  call void @zep.barrier()
  store i32 %value, ptr %args
  ret void
}

; A cheap value is computed again.
; CHECK-LABEL: @zep_k_cheap.entry(
; CHECK:         call void @zep.barrier()
; CHECK-NOT:     %storage
; CHECK:         mul i32 %x, 3
define void @zep_k_cheap.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %value = mul i32 %x, 3
  call void @zep.barrier()
  store i32 %value, ptr %args
  ret void
}

; A loaded value goes through an item array.
; CHECK-LABEL: @zep_k_loaded.entry(
; CHECK:         [[OUT:%.*]] = getelementptr inbounds [4 x i8], ptr {{.*}}, i64 %linear
; CHECK-NEXT:    store float {{.*}}, ptr [[OUT]]
; CHECK-NEXT:    call void @zep.barrier()
; CHECK:         [[IN:%.*]] = getelementptr inbounds [4 x i8], ptr {{.*}}, i64 %linear
; CHECK-NEXT:    load float, ptr [[IN]]
define void @zep_k_loaded.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %data = load ptr, ptr %args
  %value = load float, ptr %data
  call void @zep.barrier()
  store float %value, ptr %args
  ret void
}

; CHECK-LABEL: @zep_k_fibers.entry(
; CHECK-NEXT:    %value = mul
; CHECK-NEXT:    call void @zep.barrier()
; CHECK-NEXT:    store i32 %value
define void @zep_k_fibers.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="fibers" {
  %value = mul i32 %x, 3
  call void @zep.barrier()
  store i32 %value, ptr %args
  ret void
}

declare void @zep.barrier() convergent
