; RUN: offload-opt -passes=internalize-program -S %s | FileCheck %s
; Kernels, variables in global memory and marked functions stay visible to the driver.

; CHECK: @zep_g_global = addrspace(1) global
; CHECK: @zep_g_local = internal addrspace(3) global
@zep_g_global = weak_odr addrspace(1) global i32 0
@zep_g_local = addrspace(3) global i32 undef

; CHECK: define void @zep_k_kernel
define void @zep_k_kernel() {
  ret void
}

; CHECK: define void @zep_f_marked
define weak_odr void @zep_f_marked() "zep-exported" {
  ret void
}

; CHECK: define internal void @zep_f_unmarked
define void @zep_f_unmarked() {
  ret void
}
