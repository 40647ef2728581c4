; RUN: offload-opt -passes=remove-unused-declarations -S %s | FileCheck %s --implicit-check-not=_unused
; Only a declaration that is used stays, and so becomes an import. Definitions stay too.

; CHECK: @zep_g_used = external
@zep_g_used = external addrspace(1) global i32
@zep_g_unused = external addrspace(1) global i32

; CHECK: define internal void @uncalled
define internal void @uncalled() {
  call void @zep_f_used(ptr addrspacecast (ptr addrspace(1) @zep_g_used to ptr))
  ret void
}

; CHECK: declare void @zep_f_used
declare void @zep_f_used(ptr)
declare void @zep_f_unused()
