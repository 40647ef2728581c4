; RUN: offload-opt -passes=fortran-split-subscripts,dce -S < %s | FileCheck %s

; The element u(i + 3, j - 1) of an array with the lower bounds 1.
; CHECK-LABEL: define ptr @element
; CHECK: [[I:%[0-9]+]] = sext i32 %i to i64
; CHECK: [[J:%[0-9]+]] = sext i32 %j to i64
; CHECK-DAG: [[ROW:%[0-9]+]] = mul i64 [[J]], %n
; CHECK-DAG: [[STRIDES:%[0-9]+]] = mul i64 -2, %n
; CHECK: [[CORE:%[0-9]+]] = add i64 [[ROW]], [[I]]
; CHECK: [[BASE:%[0-9]+]] = getelementptr float, ptr %u, i64 [[STRIDES]]
; CHECK: [[NEAR:%[0-9]+]] = getelementptr float, ptr [[BASE]], i64 [[CORE]]
; CHECK: getelementptr float, ptr [[NEAR]], i64 2
define ptr @element(ptr %u, i64 %n, i32 %i, i32 %j) {
  %right = add nsw i32 %i, 3
  %up = sub nsw i32 %j, 1
  %x = sext i32 %right to i64
  %y = sext i32 %up to i64
  %column = sub nsw i64 %x, 1
  %row = sub nsw i64 %y, 1
  %start = mul nsw i64 %row, %n
  %index = add nsw i64 %start, %column
  %address = getelementptr float, ptr %u, i64 %index
  ret ptr %address
}

; CHECK-LABEL: define ptr @lower_bound
; CHECK: [[SHIFT:%[0-9]+]] = sub i64 0, %first
; CHECK: [[ORIGIN:%[0-9]+]] = getelementptr float, ptr %u, i64 [[SHIFT]]
; CHECK: getelementptr float, ptr [[ORIGIN]], i64 %i
define ptr @lower_bound(ptr %u, ptr %descriptor, i64 %i) {
  %first = load i64, ptr %descriptor
  %index = sub nsw i64 %i, %first
  %address = getelementptr float, ptr %u, i64 %index
  ret ptr %address
}

; CHECK-LABEL: define ptr @may_wrap
; CHECK: %address = getelementptr float, ptr %u, i64 %index
define ptr @may_wrap(ptr %u, i32 %i) {
  %next = add i32 %i, 1
  %index = sext i32 %next to i64
  %address = getelementptr float, ptr %u, i64 %index
  ret ptr %address
}
