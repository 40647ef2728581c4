; A module is marked only if all of its arithmetic is fast.
; RUN: offload-opt -passes=omp-mark-fast-math -S < %s | FileCheck %s
; RUN: sed 's/fmul fast/fmul/' %s | offload-opt -passes=omp-mark-fast-math -S | not grep offload.fast_math

; CHECK: !offload.fast_math = !{}
define float @f(float %x) {
  %sum = fadd fast float %x, %x
  %product = fmul fast float %sum, %x
  ret float %product
}
