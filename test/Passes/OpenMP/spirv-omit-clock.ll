; Each reading of the clock becomes 0.
; RUN: offload-opt -passes=spirv-omit-clock -S < %s | FileCheck %s

declare i64 @__spirv_ReadClockKHR(i32)

; CHECK-LABEL: @now(
; CHECK-NEXT: ret i64 0
define i64 @now() {
  %cycles = call i64 @__spirv_ReadClockKHR(i32 3)
  ret i64 %cycles
}
