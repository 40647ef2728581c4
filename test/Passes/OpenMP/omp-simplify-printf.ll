; A call whose result is unused does not count, unless the program defines the function.
; RUN: offload-opt -passes=omp-simplify-printf -S %s | FileCheck %s --implicit-check-not=@fprintf

; CHECK: declare i32 @printf
declare i32 @printf(ptr, ...)
declare i32 @fprintf(ptr, ptr, ...)

define i32 @vprintf(ptr %format, ptr %list) {
  ret i32 0
}

; CHECK-LABEL: @prints(
; CHECK-NEXT: call i32 (ptr, ...) @__omp_printf(ptr %format, i32 1)
; CHECK-NEXT: call i32 (ptr, ptr, ...) @__omp_fprintf(ptr %stream, ptr %format)
; CHECK-NEXT: call i32 @vprintf(
; CHECK-NEXT: %length = call i32 (ptr, ...) @printf(
define i32 @prints(ptr %stream, ptr %format) {
  call i32 (ptr, ...) @printf(ptr %format, i32 1)
  call i32 (ptr, ptr, ...) @fprintf(ptr %stream, ptr %format)
  call i32 @vprintf(ptr %format, ptr null)
  %length = call i32 (ptr, ...) @printf(ptr %format)
  ret i32 %length
}
