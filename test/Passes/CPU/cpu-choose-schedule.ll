; RUN: offload-opt -passes=cpu-choose-schedule -S %s | FileCheck %s
; Each kernel gets the fastest schedule that is correct for it.

; CHECK: @zep_k_no_barrier.entry({{.*}}) [[PLAIN:#[0-9]+]]
define void @zep_k_no_barrier.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  ret void
}

; CHECK: @zep_k_uniform_barrier.entry({{.*}}) [[LOOP:#[0-9]+]]
define void @zep_k_uniform_barrier.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  %n = load i32, ptr %args
  %some = icmp eq i32 %n, 0
  br i1 %some, label %then, label %exit
then:
  call void @zep.barrier()
  br label %exit
exit:
  ret void
}

; CHECK: @zep_k_divergent_barrier.entry({{.*}}) [[STEP:#[0-9]+]]
define void @zep_k_divergent_barrier.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  %some = icmp eq i32 %x, 0
  br i1 %some, label %then, label %exit
then:
  call void @zep.barrier()
  br label %exit
exit:
  ret void
}

; CHECK: @zep_k_divergent_shuffle.entry({{.*}}) [[FIBER:#[0-9]+]]
define void @zep_k_divergent_shuffle.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  %some = icmp eq i32 %x, 0
  br i1 %some, label %then, label %exit
then:
  call i32 @zep.subgroup.shuffle(i32 1, i32 %x, i32 0)
  br label %exit
exit:
  ret void
}

; CHECK: @zep_k_spins.entry({{.*}}) [[FIBER]]
define void @zep_k_spins.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  call void @zep.cpu.yield()
  ret void
}

; CHECK: attributes [[PLAIN]] = { "zep-cpu-schedule"="loops" }
; CHECK: attributes [[LOOP]] = { "zep-cpu-schedule"="loops" "zep-cpu-synchronizes" }
; CHECK: attributes [[STEP]] = { "zep-cpu-schedule"="steps" "zep-cpu-synchronizes" }
; CHECK: attributes [[FIBER]] = { "zep-cpu-schedule"="fibers" "zep-cpu-synchronizes" }

declare void @zep.barrier() convergent
declare i32 @zep.subgroup.shuffle(i32, i32, i32) convergent
declare void @zep.cpu.yield()
