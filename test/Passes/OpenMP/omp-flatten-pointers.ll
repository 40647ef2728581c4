; All pointers go to address space 0. Group memory and kernels keep their kind.
; RUN: offload-opt -passes=omp-flatten-pointers -S < %s | FileCheck %s --implicit-check-not=spir_func

; CHECK: @Global = global ptr null
; CHECK: @Group = addrspace(3) global i32 undef
@Global = addrspace(1) global ptr addrspace(4) null
@Group = addrspace(3) global i32 undef
@alias = alias void (ptr addrspace(4)), ptr @callee

; CHECK: define void @callee(ptr %0)
define spir_func void @callee(ptr addrspace(4) %p) {
  ret void
}

; CHECK: define spir_kernel void @kernel(ptr %0)
; CHECK-NEXT: call void @callee(ptr %0)
; CHECK-NEXT: store i32 1, ptr addrspacecast (ptr addrspace(3) @Group to ptr)
define spir_kernel void @kernel(ptr addrspace(1) %p) {
  %generic = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  call void @alias(ptr addrspace(4) %generic)
  store i32 1, ptr addrspace(3) @Group
  ret void
}

; CHECK: !omp_offload.info =
; CHECK-NOT: !other
!omp_offload.info = !{!0}
!other = !{!0}
!0 = !{i32 1, !"Global", i32 0, i32 0}
