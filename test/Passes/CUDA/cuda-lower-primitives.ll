; RUN: offload-opt -passes=cuda-lower-primitives -S %s | FileCheck %s
; Primitives become intrinsics, except those that read the LaunchState.

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @user(
; CHECK-NEXT:    [[ID:%.*]] = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
; CHECK-NEXT:    call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
; CHECK-NEXT:    call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 32, i32 [[ID]], i32 31)
; CHECK-NEXT:    call i1 @llvm.nvvm.isspacep.shared(ptr %p)
; CHECK-NEXT:    call i64 @zep.global.offset(i32 0)
; CHECK-NEXT:    call i64 @llvm.nvvm.read.ptx.sreg.globaltimer()
; CHECK-NEXT:    fence seq_cst
; CHECK-NEXT:    call void @llvm.trap()
define void @user(ptr %p) {
  %id = call i32 @zep.local.id(i32 1)
  call void @zep.barrier()
  %lanes = call i32 @zep.subgroup.size()
  call i32 @zep.subgroup.shuffle(i32 -1, i32 %lanes, i32 %id)
  call i1 @zep.is.local(ptr %p)
  call i64 @zep.global.offset(i32 0)
  call i64 @zep.nanoseconds()
  call void @zep.trap()
  unreachable
}

declare void @zep.barrier() convergent
declare i32 @zep.local.id(i32)
declare i64 @zep.global.offset(i32)
declare i32 @zep.subgroup.size()
declare i32 @zep.subgroup.shuffle(i32, i32, i32) convergent
declare void @zep.trap() noreturn
declare i1 @zep.is.local(ptr)
declare i64 @zep.nanoseconds()
