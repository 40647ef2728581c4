; RUN: offload-opt -passes=cuda-lower-launch-state -S %s | FileCheck %s
; A kernel reads its last parameter. A function reads a copy in shared memory, which only
; the kernels that reach it fill in.

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @zep_k_direct(
; CHECK-NEXT:    extractelement <4 x i64> %state, i64 2
; CHECK-NEXT:    inttoptr
; CHECK-NEXT:    ret void
define ptx_kernel void @zep_k_direct(<4 x i64> %state) {
  call ptr @zep.printf.buffer()
  ret void
}

; CHECK-LABEL: @zep_k_rate(
; CHECK-NEXT:    [[WORD:%.*]] = extractelement <4 x i64> %state, i64 1
; CHECK-NEXT:    lshr i64 [[WORD]], 32
define ptx_kernel void @zep_k_rate(<4 x i64> %state) {
  call i32 @zep.clock.mhz()
  ret void
}

; CHECK-LABEL: @zep_k_calls(
; CHECK-NEXT:    store <4 x i64> %state, ptr addrspace(3) @zep_launch_state
define ptx_kernel void @zep_k_calls(<4 x i64> %state) {
  call i64 @offset()
  ret void
}

; CHECK-LABEL: define i64 @offset() {
; CHECK-NEXT:    [[WORD:%.*]] = load i64, ptr addrspace(3) @zep_launch_state
; CHECK-NEXT:    lshr i64 [[WORD]], 32
define i64 @offset() memory(none) {
  %y = call i64 @zep.global.offset(i32 1)
  ret i64 %y
}

declare i64 @zep.global.offset(i32)
declare ptr @zep.printf.buffer()
declare i32 @zep.clock.mhz()
