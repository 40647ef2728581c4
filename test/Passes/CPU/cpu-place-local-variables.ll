; RUN: offload-opt -passes=cpu-place-local-variables -S %s | FileCheck %s --implicit-check-not='addrspace(3)'
; Variables of one kernel get different offsets. Those of different kernels may overlap.

; CHECK: @global = addrspace(1) global
@first = internal addrspace(3) global [100 x i8] undef
@second = internal addrspace(3) global i32 undef
@other = internal addrspace(3) global i32 undef
@global = addrspace(1) global i32 0

; CHECK:      define void @zep_k_a.entry({{.*}}) [[A:#[0-9]+]]
; CHECK:        getelementptr inbounds i8, ptr {{.*}}, i64 0
; CHECK-NEXT:   store i8 1
; CHECK:        getelementptr inbounds i8, ptr {{.*}}, i64 128
; CHECK-NEXT:   store i32 2
define void @zep_k_a.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  store i8 1, ptr addrspacecast (ptr addrspace(3) @first to ptr)
  store i32 2, ptr addrspacecast (ptr addrspace(3) @second to ptr)
  ret void
}

; CHECK:      define void @zep_k_b.entry({{.*}}) [[B:#[0-9]+]]
; CHECK:        getelementptr inbounds i8, ptr {{.*}}, i64 0
; CHECK-NEXT:   store i32 3
define void @zep_k_b.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  store i32 3, ptr addrspacecast (ptr addrspace(3) @other to ptr)
  ret void
}

; CHECK: attributes [[A]] = { "zep-cpu-local-bytes"="132" }
; CHECK: attributes [[B]] = { "zep-cpu-local-bytes"="4" }
