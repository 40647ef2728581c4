; The environment's fourth and fifth fields are the least and the most threads.
; RUN: offload-opt -passes=omp-size-teams -S < %s | FileCheck %s

; CHECK: @Constant = {{.*}} i8 1, i32 512, i32 512,
; CHECK: @Parameter = {{.*}} i8 1, i32 1, i32 0, {{.*}} i32 268435456 }
; CHECK: @Limited = {{.*}} i8 1, i32 1, i32 64,
; CHECK: @Serial = {{.*}} i8 1, i32 1, i32 1,
; CHECK: @Few = {{.*}} i8 1, i32 4, i32 4,
; CHECK: @Changed = {{.*}} i8 1, i32 1, i32 0, {{.*}} i32 0 }
; CHECK: @parameter_thread_parameters = constant i64 2
%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32, i32}
@Constant = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
@Parameter = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
@Limited = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 64, i32 0, i32 0, i32 0, i32 0}}
@Serial = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
@Few = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
@Changed = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)
declare void @region(i32, i32, i32) "omp-region"="outlined"

; CHECK: @constant() [[CONSTANT:#[0-9]+]]
define spir_kernel void @constant() {
  call i32 @__kmpc_target_init(ptr @Constant)
  call void @region(i32 1, i32 512, i32 0)
  ret void
}

; CHECK: @parameter({{.*}}) [[PARAMETER:#[0-9]+]]
define spir_kernel void @parameter(ptr %launch, i64 %word) {
  call i32 @__kmpc_target_init(ptr @Parameter)
  %threads = trunc i64 %word to i32
  call void @region(i32 1, i32 %threads, i32 0)
  ret void
}

; CHECK: @limited() [[LIMITED:#[0-9]+]]
define spir_kernel void @limited() {
  call i32 @__kmpc_target_init(ptr @Limited)
  call void @region(i32 1, i32 -1, i32 0)
  ret void
}

; CHECK: @serial() {
define spir_kernel void @serial() {
  call i32 @__kmpc_target_init(ptr @Serial)
  ret void
}

; All regions ask for the same number, so the team needs no more.
define spir_kernel void @few() {
  call i32 @__kmpc_target_init(ptr @Few)
  call void @region(i32 1, i32 4, i32 0)
  call void @region(i32 1, i32 4, i32 0)
  ret void
}

; The count may no longer be the parameter, so NoIdleThreads is not set.
declare void @change(ptr)
define spir_kernel void @changed(ptr %launch, i64 %word) {
  %variable = alloca i64
  call i32 @__kmpc_target_init(ptr @Changed)
  store i64 %word, ptr %variable
  call void @change(ptr %variable)
  %threads = load i32, ptr %variable
  call void @region(i32 1, i32 %threads, i32 0)
  ret void
}

; CHECK: [[CONSTANT]] = { "omp-max-threads"="512" }
; CHECK: [[PARAMETER]] = { "omp-unbounded" }
; CHECK: [[LIMITED]] = { "omp-max-threads"="64" "omp-thread-limit" }
