; The optimiser inlines and scalarizes. It turns no call into one that the device lacks.
; RUN: offload-opt -passes=omp-optimize -S < %s | FileCheck %s --implicit-check-not=@add

target datalayout = "e"
target triple = "spirv64-intel"
@Line = private constant [3 x i8] c"a\0A\00"
declare i32 @printf(ptr, ...)

define internal <2 x i32> @add(<2 x i32> %x) {
  %sum = add <2 x i32> %x, <i32 1, i32 2>
  ret <2 x i32> %sum
}

; CHECK-COUNT-2: add i32
; CHECK: call i32 (ptr, ...) @printf
define spir_kernel void @kernel(ptr %p) {
  %x = load <2 x i32>, ptr %p
  %sum = call <2 x i32> @add(<2 x i32> %x)
  store <2 x i32> %sum, ptr %p
  call i32 (ptr, ...) @printf(ptr @Line)
  ret void
}
