; RUN: offload-opt -passes=cpu-writable-variables -S %s | FileCheck %s
; A constant that the driver can look up becomes writable. An internal one does not.

; CHECK: @zep_g_visible = addrspace(1) global i32 1
; CHECK: @hidden = internal addrspace(1) constant i32 2
@zep_g_visible = addrspace(1) constant i32 1
@hidden = internal addrspace(1) constant i32 2
