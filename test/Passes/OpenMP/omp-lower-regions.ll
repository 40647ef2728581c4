; A kernel's own regions get the team. A region in another function stays serial.
; RUN: offload-opt -passes=omp-lower-regions -S < %s | FileCheck %s

%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32}
@Environment = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)
declare i32 @__omp_rt_is_main()
declare i32 @__omp_rt_team_size(i32, i32, i32)
declare void @__omp_rt_fork(i32, i32)
declare i32 @__omp_rt_next_region()
declare i32 @__omp_rt_forked_size()
declare i32 @__omp_rt_enter_team(ptr, i32)
declare void @__omp_rt_leave_team(ptr)
declare i64 @compute()
declare void @outlined(ptr, ptr, i64)
declare void @region(i32, i32, i32, i64) "omp-region"="outlined"

; CHECK-LABEL: @spmd(
; CHECK: [[SIZE:%.*]] = call i32 @__omp_rt_team_size(i32 1, i32 8, i32 0)
; CHECK: call i32 @__omp_rt_enter_team({{.*}}, i32 [[SIZE]])
; CHECK: call void @outlined({{.*}}, i64 %x)
; CHECK: call void @__omp_rt_leave_team
define spir_kernel void @spmd() {
  call i32 @__kmpc_target_init(ptr @Environment)
  %x = call i64 @compute()
  call void @region(i32 1, i32 8, i32 0, i64 %x)
  ret void
}

; CHECK-LABEL: @generic(
; CHECK: call void @__omp_rt_fork(i32 1,
; CHECK-NEXT: store i64 %x, {{.*}} @captured
; CHECK: call void @__omp_rt_fork(i32 0, i32 0)
; CHECK: call i32 @__omp_rt_is_main()
; CHECK: [[NEXT:%.*]] = call i32 @__omp_rt_next_region()
; CHECK-NEXT: [[IS_FIRST:%.*]] = icmp eq i32 [[NEXT]], 1
; CHECK-NEXT: br i1 [[IS_FIRST]], label %region, label %exit
; CHECK: [[X:%.*]] = load i64, {{.*}} @captured
; CHECK: call void @outlined({{.*}}, i64 [[X]])
define spir_kernel void @generic() "omp-generic" {
  call i32 @__kmpc_target_init(ptr @Environment)
  %x = call i64 @compute()
  call void @region(i32 1, i32 8, i32 0, i64 %x)
  ret void
}

; CHECK-LABEL: @nested(
; CHECK-NEXT: call void @region(
define void @nested() {
  call void @region(i32 1, i32 8, i32 0, i64 0)
  ret void
}
