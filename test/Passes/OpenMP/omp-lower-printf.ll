; Each argument becomes a word, and a float needs no double.
; RUN: offload-opt -passes=omp-lower-printf -S %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WARN --implicit-check-not=warning < %t

declare i32 @printf(ptr, ...)
declare i32 @__omp_printf(ptr, ptr)

; CHECK-LABEL: @prints(
; CHECK: [[WORDS:%.*]] = alloca [3 x i64]
; CHECK: zext i32 %n to i64
; CHECK: bitcast float %x to i32
; CHECK: call i32 @__omp_printf(ptr %format, ptr [[WORDS]])
define i1 @prints(ptr %format, i32 %n, float %x) {
  %promoted = fpext float %x to double
  %status = call i32 (ptr, ...) @printf(ptr %format, i32 %n, double %promoted)
  %failed = icmp slt i32 %status, 0
  ret i1 %failed
}

; WARN: warning: 'counts' uses the result of printf
define i32 @counts(ptr %format) {
  %length = call i32 (ptr, ...) @printf(ptr %format)
  ret i32 %length
}
