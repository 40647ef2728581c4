; Only kernels, and variables that the host may look up, stay exported.
; RUN: offload-opt -passes=omp-internalize -S < %s | FileCheck %s

; CHECK: @Visible = global i32
; CHECK: @Hidden = internal global i32
; CHECK: @Entry = hidden global i32
; CHECK: @Inline = internal global i32
@Visible = global i32 0
@Hidden = hidden global i32 0
@Entry = hidden global i32 0
@Inline = linkonce_odr global i32 0
@Missing = extern_weak global i32

; CHECK: define internal ptr @helper()
; CHECK-NEXT: ret ptr null
define ptr @helper() {
  ret ptr @Missing
}

; CHECK: define spir_kernel void @kernel()
define weak_odr spir_kernel void @kernel() {
  ret void
}

!omp_offload.info = !{!0}
!0 = !{i32 1, !"Entry", i32 0, i32 0}
