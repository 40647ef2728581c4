; A boolean goes around a loop as an integer. Other phis of booleans stay.
; RUN: offload-opt -passes=spirv-widen-loop-booleans -S < %s | FileCheck %s

; CHECK: loop:
; CHECK-NEXT: [[WIDE:%.*]] = phi i32 [ 0, %entry ], [ [[NEXT:%.*]], %loop ], [ [[NEXT]], %loop ]
; CHECK-NEXT: [[BEFORE:%.*]] = icmp ne i32 [[WIDE]], 0
; CHECK: %changed = xor i1 [[BEFORE]], %now
; CHECK-NEXT: [[NEXT]] = zext i1 %now to i32
; CHECK: %last = phi i1
define i1 @f(ptr %values) {
entry:
  br label %loop
loop:
  %before = phi i1 [false, %entry], [%now, %loop], [%now, %loop]
  %value = load volatile i32, ptr %values
  %now = icmp sgt i32 %value, 0
  %changed = xor i1 %before, %now
  switch i32 %value, label %end [i32 0, label %loop
                                 i32 1, label %loop]
end:
  %last = phi i1 [%changed, %loop]
  ret i1 %last
}

; A struct that holds a boolean is carried member by member.
; CHECK-LABEL: @pair(
; CHECK: loop:
; CHECK-NEXT: [[VALUE:%.*]] = phi i32 [ 1, %entry ], [ [[NEXT_VALUE:%.*]], %loop ]
; CHECK-NEXT: [[FLAG:%.*]] = phi i32 [ 0, %entry ], [ [[NEXT_FLAG:%.*]], %loop ]
; CHECK-NEXT: [[BIT:%.*]] = icmp ne i32 [[FLAG]], 0
; CHECK-NEXT: [[HALF:%.*]] = insertvalue { i32, i1 } poison, i32 [[VALUE]], 0
; CHECK-NEXT: [[BEFORE:%.*]] = insertvalue { i32, i1 } [[HALF]], i1 [[BIT]], 1
; CHECK-NEXT: %old = extractvalue { i32, i1 } [[BEFORE]], 0
; CHECK: [[NEXT_VALUE]] = extractvalue { i32, i1 } %now, 0
; CHECK-NEXT: [[NEXT_BIT:%.*]] = extractvalue { i32, i1 } %now, 1
; CHECK-NEXT: [[NEXT_FLAG]] = zext i1 [[NEXT_BIT]] to i32
define void @pair(ptr %cell) {
entry:
  br label %loop
loop:
  %before = phi {i32, i1} [{i32 1, i1 false}, %entry], [%now, %loop]
  %old = extractvalue {i32, i1} %before, 0
  %now = cmpxchg ptr %cell, i32 %old, i32 0 monotonic monotonic
  %done = extractvalue {i32, i1} %now, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}
