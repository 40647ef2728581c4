; RUN: offload-opt -passes=cpu-safe-division -S %s | FileCheck %s
; A divisor that would trap is replaced by 1, and a division by -1 negates.
; A harmless constant is left alone.

; CHECK-LABEL: @signed(
; CHECK-DAG:     icmp eq i32 {{.*}}, 0
; CHECK-DAG:     icmp eq i32 {{.*}}, -1
; CHECK:         [[SAFE:%.*]] = select i1 {{.*}}, i32 1, i32
; CHECK-NEXT:    %q = sdiv i32 %a, [[SAFE]]
; CHECK-NEXT:    [[NEGATED:%.*]] = sub i32 0, %q
; CHECK-NEXT:    select i1 {{.*}}, i32 [[NEGATED]], i32 %q
define i32 @signed(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  ret i32 %q
}

; CHECK-LABEL: @constant(
; CHECK-NEXT:    %q = urem i32 %a, 7
define i32 @constant(i32 %a) {
  %q = urem i32 %a, 7
  ret i32 %q
}
