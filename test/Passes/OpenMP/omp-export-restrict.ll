; A kernel with a noalias pointer calls its body. Others stay as they are.
; RUN: offload-opt -passes=omp-export-restrict -S < %s | FileCheck %s

; CHECK-LABEL: @copy(
; CHECK-NEXT: [[LOW:%.*]] = trunc i64 %index to i32
; CHECK-NEXT: call void @copy.body(ptr %to, ptr %from, i32 [[LOW]])
define spir_kernel void @copy(ptr noalias %unused, ptr "omp-restrict" %to, ptr noalias readonly "omp-restrict" %from, i64 %index) {
  %low = trunc i64 %index to i32
  %place = getelementptr i32, ptr %from, i32 %low
  %value = load i32, ptr %place
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: @refused(
; CHECK-NEXT: store i32 1, ptr %to
define spir_kernel void @refused(ptr noalias %unused, ptr "omp-restrict" %to) {
  store i32 1, ptr %to
  ret void
}

; CHECK: define internal void @copy.body(ptr [[TO:%.]], ptr noalias readonly {{%.}}, i32 {{%.}}) [[BODY:#[0-9]+]]
; CHECK: store i32 %value, ptr [[TO]]
; CHECK: [[BODY]] = { "omp-kernel-body" }
