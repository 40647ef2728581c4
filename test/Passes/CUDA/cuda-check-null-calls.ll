; RUN: offload-opt -passes=cuda-check-null-calls -S %s | FileCheck %s
; Only a call through a pointer is checked.

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @caller(
; CHECK-NEXT:    call void @caller(ptr null)
; CHECK-NEXT:    icmp eq ptr %pointer, null
; CHECK:         call void @zep.trap()
; CHECK-NEXT:    unreachable
; CHECK:         call void %pointer()
define void @caller(ptr %pointer) {
  call void @caller(ptr null)
  call void %pointer()
  ret void
}
