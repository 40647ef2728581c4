; A loop with two entries gets one. Other functions keep even their switches.
; RUN: offload-opt -passes=spirv-make-reducible -S < %s | FileCheck %s

; CHECK-LABEL: @two_entries(
; CHECK: irr.guard:
define void @two_entries(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br i1 %c, label %a, label %end
end:
  ret void
}

; CHECK-LABEL: @one_entry(
; CHECK: switch i32
define void @one_entry(i32 %x) {
  br label %loop
loop:
  switch i32 %x, label %end [i32 1, label %loop]
end:
  ret void
}
