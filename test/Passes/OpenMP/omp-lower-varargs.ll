; A defined function takes its variable arguments as an array of words.
; RUN: offload-opt -passes=omp-lower-varargs -S < %s | FileCheck %s

declare void @undefined(...)

; CHECK-LABEL: define void @caller(
; CHECK: [[WORDS:%.*]] = alloca [2 x i64]
; CHECK: store i32 7
; CHECK: call i32 @first(i32 1, ptr [[WORDS]])
; CHECK: call void (...) @undefined(i32 7)
define void @caller() {
  call i32 (i32, ...) @first(i32 1, i32 7)
  call void (...) @undefined(i32 7)
  ret void
}

; CHECK-LABEL: define i32 @first(i32 %0, ptr %1)
; CHECK: store ptr %1, ptr %list
; CHECK: [[NEXT:%.*]] = load ptr, ptr %list
; CHECK: load i32, ptr [[NEXT]]
; CHECK: getelementptr i64, ptr [[NEXT]], i64 1
define i32 @first(i32 %count, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %value = va_arg ptr %list, i32
  call void @llvm.va_end(ptr %list)
  ret i32 %value
}
