; Constructors run by priority, after those that close cycles of initial values.
; Destructors run in the opposite order.
; RUN: offload-opt -passes=omp-add-constructors -S < %s | FileCheck %s --implicit-check-not=llvm.global_

; CHECK: @Ring = global ptr null
; CHECK: @Plain = constant ptr @Ring
@Ring = constant ptr @Ring
@Plain = constant ptr @Ring
@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 200, ptr @late, ptr null}, {i32, ptr, ptr} {i32 101, ptr @early, ptr null}]
@llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 101, ptr @early, ptr null}, {i32, ptr, ptr} {i32 200, ptr @late, ptr null}]
declare void @early()
declare void @late()

; CHECK-LABEL: define internal void @0(
; CHECK-NEXT: store ptr @Ring, ptr @Ring
; CHECK-LABEL: define spir_kernel void @__omp_rtl_construct(
; CHECK-NEXT: call void @0()
; CHECK-NEXT: call void @early()
; CHECK-NEXT: call void @late()
; CHECK-LABEL: define spir_kernel void @__omp_rtl_destruct(
; CHECK-NEXT: call void @late()
; CHECK-NEXT: call void @early()
