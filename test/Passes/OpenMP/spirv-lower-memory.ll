; Only accesses of scalars, and copies of a constant size, are left.
; RUN: offload-opt -passes=spirv-lower-memory -S < %s | FileCheck %s

; CHECK-LABEL: @fills(
; CHECK-COUNT-2: store i32 16843009, {{.*}} align 4
; CHECK-NEXT: ret void
define void @fills(ptr %to) {
  call void @llvm.memset(ptr align 4 %to, i8 1, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @moves(
; CHECK: [[FORWARDS:%.*]] = icmp ult ptr %to, %from
; CHECK: select i1 [[FORWARDS]]
; CHECK: load i8
; CHECK: store i8
define void @moves(ptr %to, ptr %from, i64 %size) {
  call void @llvm.memmove(ptr %to, ptr %from, i64 %size, i1 false)
  ret void
}

; CHECK-LABEL: @copies(
; CHECK-NEXT: call void @llvm.memcpy{{.*}}i64 100,
; CHECK: load i8
; CHECK: load float, {{.*}} align 4
define {i8, float} @copies(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 100, i1 false)
  %pair = load {i8, float}, ptr %from, align 8
  ret {i8, float} %pair
}
