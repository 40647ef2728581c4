; RUN: offload-opt -passes=fortran-pass-scalars -S < %s | FileCheck %s

; CHECK: define spir_kernel void @kernel(ptr %0, ptr %1, i64 %2)
; CHECK: store i64 %2, ptr %scalar
define spir_kernel void @kernel(ptr %launch, ptr %mapped, ptr %copied) {
  %address = alloca ptr
  %scalar = alloca ptr
  store ptr %mapped, ptr %address
  store ptr %copied, ptr %scalar
  %array = load ptr, ptr %address
  %value = load float, ptr %scalar
  store float %value, ptr %array
  ret void
}
