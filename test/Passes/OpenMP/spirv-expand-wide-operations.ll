; Divisions, conversions and switches are expanded above 64 bits, and only there.
; RUN: offload-opt -passes=spirv-expand-wide-operations,instsimplify -S < %s | FileCheck %s

; This number lies just above the middle between two doubles.
; CHECK-LABEL: @to_float(
; CHECK-NEXT: ret double 0xC630000000000001
define double @to_float() {
  %float = sitofp i128 -1267650600228229542234191560705 to double
  ret double %float
}

; CHECK-LABEL: @to_integer(
; CHECK-NEXT: ret i128 -1267650600228229682971679916032
define i128 @to_integer() {
  %integer = fptosi double 0xC630000000000001 to i128
  ret i128 %integer
}

; CHECK-LABEL: @divide(
; CHECK: urem i64
; CHECK-NOT: {{[us](div|rem) i128}}
; CHECK: switch i32
; CHECK-NEXT: i32 1, label %match
define i64 @divide(i128 %x, i128 %y, i64 %z) {
  %narrow = urem i64 %z, 7
  %wide = srem i128 %x, %y
  switch i128 %wide, label %other [ i128 18446744073709551616, label %match ]
match:
  ret i64 %narrow
other:
  ret i64 0
}
