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
