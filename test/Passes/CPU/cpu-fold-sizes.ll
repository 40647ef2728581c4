; RUN: offload-opt -passes=cpu-fold-sizes -S %s | FileCheck %s
; The group size, at offset 24 of the Group, is a constant only if the kernel requires it.

; CHECK-LABEL: @zep_k_fixed.entry(
; CHECK:         store i32 64, ptr %args
define void @zep_k_fixed.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) "zep-group-size-x"="64" "zep-group-size-y"="1" "zep-group-size-z"="1" {
  %field = getelementptr inbounds i8, ptr %group, i64 24
  %size = load i32, ptr %field
  store i32 %size, ptr %args
  ret void
}

; CHECK-LABEL: @zep_k_free.entry(
; CHECK:         store i32 %size, ptr %args
define void @zep_k_free.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  %field = getelementptr inbounds i8, ptr %group, i64 24
  %size = load i32, ptr %field
  store i32 %size, ptr %args
  ret void
}
