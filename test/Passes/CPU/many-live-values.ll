; With many values at a barrier, each is stored where it is made and loaded
; where it is used. A line that starts with EACH stands for 40 lines.
; RUN: awk '/^; EACH/ { for (K = 0; K < 40; ++K) { L = substr($0, 7); \
; RUN:   gsub(/K/, K, L); print L }; next } 1' %s > %t.ll
; RUN: offload-opt -passes=cpu-split-at-barriers -S %t.ll | FileCheck %s
; RUN: offload-opt -passes=cpu-lower-subgroups -S %t.ll \
; RUN:   | FileCheck %s --check-prefix=SHUFFLE

; CHECK-LABEL: @zep_k_spread.entry(
; CHECK:         %v0 = load volatile
; CHECK:         [[OUT:%.*]] = getelementptr inbounds [4 x i8], ptr {{.*}}, i64 %linear
; CHECK-NEXT:    store float %v0, ptr [[OUT]]
; CHECK-NEXT:    %v1 = load volatile
; CHECK:         call void @zep.barrier()
; CHECK:         [[V0:%.*]] = load float
; CHECK-NEXT:    store volatile float [[V0]]
; CHECK:         [[V1:%.*]] = load float
; CHECK-NEXT:    store volatile float [[V1]]
define void @zep_k_spread.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %data = load ptr, ptr %args
; EACH %vK = load volatile float, ptr %data
  call void @zep.barrier()
; EACH store volatile float %vK, ptr %args
  ret void
}

; Two regions share the code before the last barrier, so a region that only
; passes the values on must load them for that code's stores.
; CHECK-LABEL: @zep_k_overlap.entry(
; CHECK:         call void @zep.barrier()
; CHECK-COUNT-40: load float
; CHECK:       join:
define void @zep_k_overlap.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="steps" {
  %data = load ptr, ptr %args
; EACH %vK = load volatile float, ptr %data
  %odd = trunc i32 %x to i1
  br i1 %odd, label %wait, label %join
wait:
  call void @zep.barrier()
  br label %join
join:
  call void @zep.barrier()
; EACH store volatile float %vK, ptr %args
  ret void
}

; SHUFFLE-LABEL: @zep_k_shuffles.entry(
; SHUFFLE:         %v0 = mul
; SHUFFLE:         store i32 %v0
; SHUFFLE-NEXT:    %v1 = mul
; SHUFFLE:         call void @zep.barrier()
; SHUFFLE-NOT:     @zep.barrier()
; SHUFFLE:         ret void
define void @zep_k_shuffles.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
; EACH %vK = mul i32 %x, K
; EACH %gotK = call i32 @zep.subgroup.shuffle(i32 -1, i32 %vK, i32 3)
  ret void
}

declare void @zep.barrier() convergent
declare i32 @zep.subgroup.shuffle(i32, i32, i32) convergent
