; clang's default schedule becomes Interleaved (2) around a region of all threads,
; and else TeamBlocks (1). The program's own schedule stays.
; RUN: offload-opt -passes=omp-distribute-loops -S < %s | FileCheck %s

%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32, i32}
; The kernel gets the rule BoundedLeague.
; CHECK: @Environment = {{.*}} i32 1073741824 }
@Environment = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 2, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)
declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @region() "omp-region"="outlined"

; CHECK-LABEL: @outlined(
; CHECK: @__kmpc_for_static_init_4(ptr null, i32 0, i32 2,
define void @outlined(ptr %p) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %p, ptr %p, ptr %p, ptr %p, i32 1, i32 1)
  ret void
}

; CHECK-LABEL: @combined(
; CHECK: @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 2,
define spir_kernel void @combined(ptr %p) {
  call i32 @__kmpc_target_init(ptr @Environment)
  %size = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %p, ptr %p, ptr %p, ptr %p, i32 1, i32 %size)
  call void @region()
  ret void
}

; CHECK-LABEL: @partial(
; CHECK: @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 1,
; CHECK: @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91,
define spir_kernel void @partial(ptr %p) "omp-partial-teams" {
  call i32 @__kmpc_target_init(ptr @Environment)
  %size = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %p, ptr %p, ptr %p, ptr %p, i32 1, i32 %size)
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %p, ptr %p, ptr %p, ptr %p, i32 1, i32 100)
  call void @region()
  ret void
}
