; clang's SPMD mode (2) holds, unless a region writes to the kernel's stack.
; RUN: offload-opt -passes=omp-choose-mode -S < %s | FileCheck %s

%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32}
@Generic = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0}}
@SPMD = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 2, i32 1, i32 256, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)

define void @region(ptr %from, ptr %to) "omp-region"="outlined" {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; CHECK: @reads_local(ptr %global) {
define spir_kernel void @reads_local(ptr %global) {
  %local = alloca i32
  call i32 @__kmpc_target_init(ptr @SPMD)
  call void @region(ptr %local, ptr %global)
  ret void
}

; CHECK: @writes_local(ptr %global) [[GENERIC:#[0-9]+]]
define spir_kernel void @writes_local(ptr %global) {
  %local = alloca i32
  call i32 @__kmpc_target_init(ptr @SPMD)
  call void @region(ptr %global, ptr %local)
  ret void
}

; CHECK: @generic(ptr %global) [[GENERIC]]
; CHECK: [[GENERIC]] = { "omp-generic" }
define spir_kernel void @generic(ptr %global) {
  call i32 @__kmpc_target_init(ptr @Generic)
  call void @region(ptr %global, ptr %global)
  ret void
}
