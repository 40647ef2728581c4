; A restrict parameter becomes noalias, unless a pointer of unknown origin or
; another thread could write to its memory.
; RUN: offload-opt -passes=omp-apply-restrict -S < %s | FileCheck %s

declare void @__spirv_ControlBarrier() convergent

; CHECK: @plain(ptr noalias "omp-restrict" %to, ptr noalias readonly "omp-restrict" %from, ptr %other)
define spir_kernel void @plain(ptr "omp-restrict" %to, ptr "omp-restrict" %from, ptr %other) {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  atomicrmw add ptr %other, i32 1 monotonic
  ret void
}

; CHECK: @barrier(ptr "omp-restrict" %to, ptr noalias readonly "omp-restrict" %from)
define spir_kernel void @barrier(ptr "omp-restrict" %to, ptr "omp-restrict" %from) {
  %value = load i32, ptr %from
  call void @__spirv_ControlBarrier()
  store i32 %value, ptr %to
  ret void
}

; CHECK: @polls(ptr "omp-restrict" %to, ptr "omp-restrict" %flag)
define spir_kernel void @polls(ptr "omp-restrict" %to, ptr "omp-restrict" %flag) {
  %value = load atomic i32, ptr %flag monotonic, align 4
  store i32 %value, ptr %to
  ret void
}

define void @follow(ptr %holder) {
  %pointer = load ptr, ptr %holder
  store i32 1, ptr %pointer
  ret void
}

; CHECK: @loaded(ptr "omp-restrict" %from, ptr %holder)
define spir_kernel void @loaded(ptr "omp-restrict" %from, ptr %holder) {
  call void @follow(ptr %holder)
  %value = load i32, ptr %from
  ret void
}

; CHECK: @converted(ptr "omp-restrict" %from, i64 %address)
define spir_kernel void @converted(ptr "omp-restrict" %from, i64 %address) {
  %value = load i32, ptr %from
  %pointer = inttoptr i64 %address to ptr
  store i32 %value, ptr %pointer
  ret void
}

; CHECK: @unused(ptr noalias readonly "omp-restrict" %from)
define spir_kernel void @unused(ptr readnone "omp-restrict" %from) {
  ret void
}
