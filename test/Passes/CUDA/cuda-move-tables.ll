; RUN: offload-opt -passes=cuda-move-tables,verify -S %s | FileCheck %s
; A table that is only indexed and read moves to global memory. One that is passed on stays.

; The tables of libclc itself all move.
; RUN: offload-opt -passes=cuda-link-libclc,cuda-move-tables,verify -S %s | grep '^@' | grep 'addrspace(4)' | count 1

target triple = "nvptx64-nvidia-cuda"

; CHECK: @table = internal addrspace(1) constant [2 x float] [float 1.0{{.*}}], align 16
@table = internal addrspace(4) constant [2 x float] [float 1.0, float 2.0], align 16
; CHECK: @passed = internal addrspace(4) constant
@passed = internal addrspace(4) constant [2 x float] [float 3.0, float 4.0]

; CHECK:      [[ENTRY:%.*]] = getelementptr float, ptr addrspace(1) @table, i64 %index
; CHECK-NEXT: load float, ptr addrspace(1) [[ENTRY]]
; CHECK-NEXT: [[LAST:%.*]] = getelementptr i8, ptr addrspace(1) @table, i64 4
; CHECK-NEXT: load float, ptr addrspace(1) [[LAST]]
define ptr addrspace(4) @user(i64 %index, float %f, double %d) {
  %entry = getelementptr float, ptr addrspace(4) @table, i64 %index
  %any = load float, ptr addrspace(4) %entry
  %last = load float, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4)
  call float @_Z3powff(float %f, float %f)
  call double @_Z3powdd(double %d, double %d)
  call double @_Z3sind(double %d)
  ret ptr addrspace(4) @passed
}

declare float @_Z3powff(float, float)
declare double @_Z3powdd(double, double)
declare double @_Z3sind(double)
