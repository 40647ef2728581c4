; A small unbounded kernel takes the largest teams itself. A large one gets a copy.
; RUN: offload-opt -passes=omp-add-wide-kernels -S < %s | FileCheck %s --check-prefixes=CHECK,SMALL
; RUN: awk '{ for (n = /^  fence/ ? 300 : 1; n; n--) print }' %s \
; RUN:   | offload-opt -passes=omp-add-wide-kernels -S | FileCheck %s --check-prefixes=CHECK,LARGE

; CHECK: @bounded() {
define spir_kernel void @bounded() {
  ret void
}

; SMALL: @kernel() #0
; SMALL-NOT: @kernel_wide
; SMALL: #0 = { "omp-max-threads"="1024"
; LARGE: @kernel() #0
; LARGE: @kernel_wide() #1
; LARGE: #0 = { "omp-unbounded" }
; LARGE: #1 = { "omp-max-threads"="1024"
define spir_kernel void @kernel() "omp-unbounded" {
  fence seq_cst
  ret void
}
