; RUN: offload-opt -passes=relocate-imports -S %s | FileCheck %s
; Addresses of another module's variable become relocations. Those of own variables stay.

@zep_g_theirs = external addrspace(1) global [4 x i32] "zep-exporter"="2" "zep-exporter-symbol"="zep_g_there"
@zep_g_own = addrspace(1) global i32 0

; The holder becomes visible and writable.
; CHECK: @zep_s_r0 = dso_local addrspace(1) global { ptr, ptr } { ptr addrspacecast (ptr addrspace(1) @zep_g_own to ptr), ptr null }
@table = internal addrspace(1) constant { ptr, ptr } {
  ptr addrspacecast (ptr addrspace(1) @zep_g_own to ptr),
  ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(1) @zep_g_theirs to ptr), i64 4) }

; CHECK:      define i32 @read()
; CHECK-NEXT:   [[ADDRESS:%.*]] = load ptr, ptr addrspacecast (ptr addrspace(1) @zep_s_r1 to ptr)
; CHECK-NEXT:   load i32, ptr [[ADDRESS]]
define i32 @read() {
  %value = load i32, ptr addrspacecast (ptr addrspace(1) @zep_g_theirs to ptr)
  ret i32 %value
}

; CHECK: !zep.relocations = !{!0, !1}
; CHECK: !0 = !{!"zep_s_r0", i64 8, i64 2, !"zep_g_there", i64 4}
; CHECK: !1 = !{!"zep_s_r1", i64 0, i64 2, !"zep_g_there", i64 0}
