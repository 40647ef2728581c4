; RUN: offload-opt -passes=fortran-reorder-nests -S < %s | FileCheck %s

; CHECK-LABEL: define void @nest
; CHECK: [[PLANE:%[0-9]+]] = mul nuw i64 %rows, %columns
; CHECK: [[K:%[0-9]+]] = udiv i64 %number, [[PLANE]]
; CHECK: [[REST:%[0-9]+]] = sub nuw i64 %number,
; CHECK: [[J:%[0-9]+]] = udiv i64 [[REST]], %columns
; CHECK: [[I:%[0-9]+]] = sub nuw i64 [[REST]],
; CHECK: call void @use(i64 [[I]], i64 [[J]], i64 [[K]])
define void @nest(i64 %first, i64 %rows, i64 %columns) {
entry:
  br label %body
body:
  %number = phi i64 [ %first, %entry ], !offload.counter !{}
  %i = urem i64 %number, %columns
  %row = udiv i64 %number, %columns
  %j = urem i64 %row, %rows
  %k = udiv i64 %row, %rows
  call void @use(i64 %i, i64 %j, i64 %k)
  ret void
}

; CHECK-LABEL: define i64 @counts
; CHECK: [[LOW:%[0-9]+]] = trunc i64 %narrow to i32
; CHECK: [[COUNT:%[0-9]+]] = zext i32 [[LOW]] to i64
; CHECK: mul nuw i64 [[COUNT]], %wide
define i64 @counts(i32 %short, i64 %long) {
  %n = sext i32 %short to i64
  %no_n = icmp slt i64 %n, 1
  %narrow = select i1 %no_n, i64 0, i64 %n
  %no_long = icmp slt i64 %long, 1
  %wide = select i1 %no_long, i64 0, i64 %long
  %total = mul nuw i64 %narrow, %wide
  ret i64 %total
}

declare void @use(i64, i64, i64)
