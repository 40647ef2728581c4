; RUN: offload-opt -passes=cpu-lower-subgroups -S %s | FileCheck %s
; A shuffle becomes a store to an item array, a barrier and a load, except on fibers.

; CHECK-LABEL: @zep_k_loops.entry(
; CHECK:         [[OWN:%.*]] = getelementptr inbounds [4 x i8], ptr {{.*}}, i64 %linear
; CHECK-NEXT:    store i32 %x, ptr [[OWN]]
; CHECK-NEXT:    call void @zep.barrier()
; CHECK:         and i64 %linear, -32
; CHECK:         [[GOT:%.*]] = load i32, {{.*}}!zep.shuffle
; CHECK-NEXT:    store i32 [[GOT]], ptr %args
define void @zep_k_loops.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %got = call i32 @zep.subgroup.shuffle(i32 -1, i32 %x, i32 3)
  store i32 %got, ptr %args
  ret void
}

; CHECK-LABEL: @zep_k_fibers.entry(
; CHECK-NEXT:    call i32 @zep.subgroup.shuffle
define void @zep_k_fibers.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="fibers" {
  %got = call i32 @zep.subgroup.shuffle(i32 -1, i32 %x, i32 3)
  store i32 %got, ptr %args
  ret void
}

; Shuffles share a barrier, unless one needs another's result or memory is accessed in between.
; CHECK-LABEL: @zep_k_groups.entry(
; CHECK:         %sum = add i32 %x, %y
; CHECK:         store i32 %x
; CHECK-NOT:     @zep.barrier
; CHECK:         store i32 %sum
; CHECK-NEXT:    call void @zep.barrier()
; CHECK-NOT:     @zep.barrier
; CHECK:         store i32 %both
; CHECK-NEXT:    call void @zep.barrier()
; CHECK:         store i32 {{.*}}, ptr %storage
; CHECK:         store i32 %z
; CHECK-NEXT:    call void @zep.barrier()
define void @zep_k_groups.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-cpu-schedule"="loops" {
  %first = call i32 @zep.subgroup.shuffle(i32 -1, i32 %x, i32 3)
  %sum = add i32 %x, %y
  %second = call i32 @zep.subgroup.shuffle(i32 -1, i32 %sum, i32 %first)
  %both = add i32 %first, %second
  %third = call i32 @zep.subgroup.shuffle(i32 -1, i32 %both, i32 3)
  store i32 %third, ptr %storage
  %fourth = call i32 @zep.subgroup.shuffle(i32 -1, i32 %z, i32 3)
  ret void
}

; CHECK: "zep-cpu-storage-bytes"="4224"

declare i32 @zep.subgroup.shuffle(i32, i32, i32) convergent
