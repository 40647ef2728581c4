; The program's traps go through the runtime. The runtime's own trap stays.
; RUN: offload-opt -passes=omp-report-traps -S < %s | FileCheck %s

; CHECK-LABEL: define void @program(
; CHECK-NEXT: call void @__omp_trap()
define void @program() {
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: define void @__omp_trap(
; CHECK-NEXT: call void @llvm.trap()
define void @__omp_trap() "omp.runtime" {
  call void @llvm.trap()
  unreachable
}
