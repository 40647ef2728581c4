; A variable stands for each kernel with double, and says whether it uses the device's variables.
; RUN: offload-opt -passes=spirv-omit-doubles -S < %s | FileCheck %s --implicit-check-not='define spir_kernel'

; No kernel can run without the constructors.
; RUN: sed 's/@stateless/@__omp_rtl_construct/' %s | offload-opt -passes=spirv-omit-doubles -S | not grep spir_kernel

; CHECK-DAG: @stateless_needs_double = constant i32 0
; CHECK-DAG: @stateful_needs_double = constant i32 1
@Variable = global i64 0

define internal void @helper(ptr %p) {
  store double 1.0, ptr %p
  ret void
}

define spir_kernel void @stateless(ptr %p) {
  call void @helper(ptr %p)
  ret void
}

define spir_kernel void @stateful() {
  call void @helper(ptr @Variable)
  ret void
}

; CHECK: define spir_kernel void @floats(
define spir_kernel void @floats(ptr %p) {
  store float 1.0, ptr %p
  ret void
}
