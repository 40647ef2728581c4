; RUN: offload-opt -passes=cpu-drop-item-attributes -S %s | FileCheck %s
; Definitions lose the attributes about effects, and keep others. Declarations keep all.

; CHECK:      Function Attrs: nounwind{{$}}
; CHECK-NEXT: define void @defined
define void @defined() convergent nosync nounwind memory(none) {
  ret void
}

; CHECK:      Function Attrs: nosync memory(none)
; CHECK-NEXT: declare void @declared
declare void @declared() nosync memory(none)
