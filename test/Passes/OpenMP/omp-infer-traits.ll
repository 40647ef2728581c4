; A kernel gets only the traits that its code needs.
; RUN: offload-opt -passes=omp-infer-traits -S < %s | FileCheck %s

%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32, i32}
@Plain = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 2, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
@Reducing = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 2, i32 1, i32 256, i32 0, i32 0, i32 8, i32 0}}
@NoIdle = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 2, i32 1, i32 0, i32 0, i32 0, i32 0, i32 268435456}}
declare i32 @__kmpc_target_init(ptr)
declare void @__omp_rt_team_barrier()
declare void @__omp_rt_change_controls()
declare void @__kmpc_cancel()

define void @region(i32 %if, i32 %threads, i32 %strict) "omp-region"="outlined" {
  call void @__omp_rt_team_barrier()
  ret void
}

; CHECK: @all_threads() {
define spir_kernel void @all_threads() {
  call i32 @__kmpc_target_init(ptr @Plain)
  call void @region(i32 1, i32 -1, i32 0)
  ret void
}

; CHECK: @no_idle_threads({{.*}}) [[ALL:#[0-9]+]]
define spir_kernel void @no_idle_threads(i32 %threads) {
  call i32 @__kmpc_target_init(ptr @NoIdle)
  call void @region(i32 1, i32 %threads, i32 0)
  ret void
}

; CHECK: @few_threads() [[FEW:#[0-9]+]]
define spir_kernel void @few_threads() {
  call i32 @__kmpc_target_init(ptr @Plain)
  call void @region(i32 1, i32 4, i32 0)
  ret void
}

; CHECK: @all_else() [[ELSE:#[0-9]+]]
define spir_kernel void @all_else() {
  call i32 @__kmpc_target_init(ptr @Reducing)
  call void @__omp_rt_change_controls()
  call void @__kmpc_cancel()
  ret void
}

; CHECK: [[ALL]] = { "omp-guessed-threads" }
; CHECK: [[FEW]] = { "omp-gated" "omp-partial-teams" }
; CHECK: [[ELSE]] = { "omp-cancels" "omp-gated" "omp-guessed-threads" "omp-reduces" "omp-sets-controls" }
