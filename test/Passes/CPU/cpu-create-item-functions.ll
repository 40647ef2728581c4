; RUN: offload-opt -passes=cpu-create-item-functions -S %s | FileCheck %s --implicit-check-not=helper.entry
; RUN: sed 's/"16"/"64"/' %s | not offload-opt -passes=cpu-create-item-functions -S 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REFUSED
; The entry reads each argument at its own alignment. A local one is an offset.

; REFUSED: kernel 'k' requires sub-groups of 64 items

; CHECK:     define internal void @zep_k_k(
; CHECK:     define void @zep_k_k.entry({{.*}} dereferenceable(24) %4, ptr %5, i64 %6)
; CHECK:       getelementptr inbounds i8, ptr %4, i64 0
; CHECK-NEXT:  [[BYTE:%.*]] = load i8
; CHECK-NEXT:  getelementptr inbounds i8, ptr %4, i64 8
; CHECK-NEXT:  [[GLOBAL:%.*]] = load ptr
; CHECK-NEXT:  getelementptr inbounds i8, ptr %4, i64 16
; CHECK:       [[OFFSET:%.*]] = load i64
; CHECK:       [[LOCAL:%.*]] = getelementptr inbounds i8, ptr {{.*}}, i64 [[OFFSET]]
; CHECK-NEXT:  call void @zep_k_k({{.*}}, i8 [[BYTE]], ptr [[GLOBAL]], ptr "zep-local" [[LOCAL]])
define void @zep_k_k(ptr %group, i32 %x, i32 %y, i32 %z, i8 %byte, ptr %global, ptr "zep-local" %local) "zep-subgroup-size"="16" {
  ret void
}

define void @zep_f_helper(ptr %group, i32 %x, i32 %y, i32 %z) {
  ret void
}
