; RUN: offload-opt -passes=cpu-lower-queries -S %s | FileCheck %s
; Queries become parameters, constants and loads from the Group. Barriers stay.

; CHECK-LABEL: @zep_k_k.entry(
; CHECK-NEXT:    store i32 %y, ptr %args
; CHECK-NEXT:    [[FIELD:%.*]] = getelementptr inbounds i8, ptr %group, i64 8
; CHECK-NEXT:    [[ID:%.*]] = load i32, ptr [[FIELD]], {{.*}}!invariant.load
; CHECK-NEXT:    store i32 [[ID]], ptr %args
; CHECK-NEXT:    store i32 32, ptr %args
; CHECK-NEXT:    call void @zep.barrier()
; CHECK-NEXT:    call void @zep.cpu.fail(i32 1)
define void @zep_k_k.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  %local = call i32 @zep.local.id(i32 1)
  store i32 %local, ptr %args
  %id = call i32 @zep.group.id(i32 2)
  store i32 %id, ptr %args
  %lanes = call i32 @zep.subgroup.size()
  store i32 %lanes, ptr %args
  call void @zep.barrier()
  call void @zep.trap()
  unreachable
}

declare void @zep.barrier() convergent
declare i32 @zep.local.id(i32)
declare i32 @zep.group.id(i32)
declare i32 @zep.subgroup.size()
declare void @zep.trap() noreturn
