; RUN: offload-opt -passes=fortran-fork-teams-loops -S < %s | FileCheck %s

; CHECK: [[FALSE:%[0-9]+]] = icmp eq i32 %wanted, 0
; CHECK-NEXT: [[LIMIT:%[0-9]+]] = zext i1 [[FALSE]] to i32
; CHECK-NEXT: @__kmpc_push_num_threads(ptr null, i32 %{{[0-9]+}}, i32 [[LIMIT]])
; CHECK-NEXT: ptr @shared, i32 1,
; CHECK-NEXT: ptr @plain, i32 %wanted,
define void @f(i32 %wanted) {
  call void @__kmpc_fork_call_if(ptr null, i32 0, ptr @shared, i32 %wanted, ptr null)
  call void @__kmpc_fork_call_if(ptr null, i32 0, ptr @plain, i32 %wanted, ptr null)
  ret void
}

define void @shared() {
  call void @__kmpc_dist_for_static_init_4u()
  ret void
}

define void @plain() {
  ret void
}

declare void @__kmpc_fork_call_if(ptr, i32, ptr, i32, ptr)
declare void @__kmpc_dist_for_static_init_4u()
