; All threads follow the code outside regions, and thread 0 causes its effects.
; RUN: offload-opt -passes=omp-guard-serial-code -S < %s | FileCheck %s

%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32}
@Environment = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)
declare i32 @__omp_rt_is_main()
declare void @__omp_rt_sync()
declare ptr @__omp_rt_thread()
declare i32 @effect()

define void @region(i32 %if, i32 %threads, i32 %strict, ptr %from, ptr %to) "omp-region"="outlined" {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; Each thread keeps its own copy of a variable that the region only reads.
; CHECK-LABEL: @copies(
; CHECK-SAME: [[GUARDED:#[0-9]+]]
; CHECK-DAG: %read = alloca i32, align 4{{$}}
; CHECK-DAG: %written = alloca i32, align 4, !omp.shared
; CHECK-NOT: is_main
; CHECK: store i32 %value, ptr %read
; CHECK-NEXT: call void @__omp_rt_sync()
; CHECK-NEXT: call void @region(
define spir_kernel void @copies(ptr %global) "omp-generic" {
  %read = alloca i32
  %written = alloca i32
  call i32 @__kmpc_target_init(ptr @Environment)
  %value = load i32, ptr %global
  store i32 %value, ptr %read
  call void @region(i32 1, i32 -1, i32 0, ptr %read, ptr %written)
  ret void
}

; CHECK-LABEL: @effects(
; CHECK: call void @__omp_rt_sync()
; CHECK-NEXT: call i32 @__omp_rt_is_main()
; CHECK: store i32 1, ptr %global
; CHECK-NEXT: %result = call i32 @effect()
; CHECK-NEXT: store i32 %result, {{.*}} @broadcast
; CHECK: call void @__omp_rt_sync()
; CHECK-NEXT: [[RESULT:%.*]] = load i32, {{.*}} @broadcast
; CHECK-NEXT: getelementptr i32, ptr %global, i32 [[RESULT]]
define spir_kernel void @effects(ptr %global) "omp-generic" {
  call i32 @__kmpc_target_init(ptr @Environment)
  store i32 1, ptr %global
  %result = call i32 @effect()
  %place = getelementptr i32, ptr %global, i32 %result
  call void @region(i32 1, i32 -1, i32 0, ptr %global, ptr %place)
  ret void
}

; Another team may change the flag, so only one thread reads it.
; CHECK-LABEL: @decides(
; CHECK: call i32 @__omp_rt_is_main()
; CHECK: %flag = load i32, ptr %global
; CHECK-NEXT: store i32 %flag, {{.*}} @broadcast
define spir_kernel void @decides(ptr %global) "omp-generic" {
  call i32 @__kmpc_target_init(ptr @Environment)
  %flag = load i32, ptr %global
  %done = icmp ne i32 %flag, 0
  br i1 %done, label %end, label %work
work:
  call void @region(i32 1, i32 -1, i32 0, ptr %global, ptr %global)
  br label %end
end:
  ret void
}

; One guard holds a whole loop.
; CHECK-LABEL: @fills(
; CHECK: %table = alloca [4 x i32], align 4, !omp.shared
; CHECK: call i32 @__omp_rt_is_main()
; CHECK: call void @fills.loop(ptr %table)
; CHECK-NOT: is_main
; CHECK: ret void
define spir_kernel void @fills(ptr %global) "omp-generic" {
entry:
  %table = alloca [4 x i32]
  call i32 @__kmpc_target_init(ptr @Environment)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %place = getelementptr i32, ptr %table, i32 %i
  store i32 %i, ptr %place
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  call void @region(i32 1, i32 -1, i32 0, ptr %table, ptr %global)
  ret void
}

define ptr @allocate() noinline {
  call void @llvm.trap()
  ret ptr null
}

; On Intel's GPUs a trap ends only one thread, so the others check.
; CHECK-LABEL: @may_trap(
; CHECK: store volatile i32 0, {{.*}} @finished
; CHECK-NEXT: %memory = call ptr @allocate()
; CHECK-NEXT: store i32 1, {{.*}} @finished
; CHECK: call void @__omp_rt_sync()
; CHECK-NEXT: [[FINISHED:%.*]] = load i32, {{.*}} @finished
; CHECK-NEXT: icmp eq i32 [[FINISHED]], 0
; CHECK: ret void
; CHECK: call void @region(
define spir_kernel void @may_trap(ptr %global) "omp-generic" {
  call i32 @__kmpc_target_init(ptr @Environment)
  %memory = call ptr @allocate()
  call void @region(i32 1, i32 -1, i32 0, ptr %global, ptr %memory)
  ret void
}

define void @set_state() noinline {
  %state = call ptr @__omp_rt_thread()
  store i32 1, ptr %state
  ret void
}

; The other threads would miss the change, so the kernel keeps its workers.
; CHECK-LABEL: @changes_state(
; CHECK-SAME: [[WORKERS:#[0-9]+]]
; CHECK-NOT: __omp_rt_
; CHECK: ret void
define spir_kernel void @changes_state(ptr %global) "omp-generic" {
  call i32 @__kmpc_target_init(ptr @Environment)
  call void @set_state()
  call void @region(i32 1, i32 -1, i32 0, ptr %global, ptr %global)
  ret void
}

; CHECK-DAG: [[GUARDED]] = { "omp-generic" "omp-guarded" }
; CHECK-DAG: [[WORKERS]] = { "omp-generic" }
