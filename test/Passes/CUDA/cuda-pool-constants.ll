; RUN: offload-opt -passes=cuda-pool-constants -S %s | FileCheck %s
; A double whose lower half is not zero is loaded, and stands in the pool once.

target triple = "nvptx64-nvidia-cuda"

; CHECK: @zep_constant_pool = internal addrspace(4) externally_initialized constant [2 x double] [double 1.000000e-01, double 3.000000e-01]

; CHECK-LABEL: define double @pooled
; CHECK-NEXT:    [[A:%.*]] = load double, ptr addrspace(4) @zep_constant_pool
; CHECK-NEXT:    %product = fmul contract double %x, [[A]]
; CHECK-NEXT:    [[C:%.*]] = load double, ptr addrspace(4) @zep_constant_pool
; CHECK-NEXT:    [[B:%.*]] = load double, ptr addrspace(4) getelementptr {{.*}}@zep_constant_pool, i64 1)
; CHECK-NEXT:    call double @llvm.fma.f64(double %product, double [[B]], double [[C]])
define double @pooled(double %x) {
  %product = fmul contract double %x, 0.1
  %sum = call double @llvm.fma.f64(double %product, double 0.3, double 0.1)
  ret double %sum
}

; Short constants fit an instruction, and ptxas simplifies a division by a constant.
; CHECK-LABEL: define void @unchanged
; CHECK-NOT:     load
define void @unchanged(double %x, float %y) {
  %short = fadd double %x, 1.5
  %single = fadd float %y, 0x3FB99999A0000000
  %quotient = fdiv double %x, 0.7
  ret void
}
