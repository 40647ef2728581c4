; The state and the traits go to the functions that need them, and to no others.
; RUN: offload-opt -passes=omp-pass-thread-state -S < %s | FileCheck %s

declare void @__omp_rt_start(ptr)
declare ptr @__omp_rt_thread()
declare i32 @__omp_rt_traits()
declare ptr @llvm_omp_target_dynamic_shared_alloc()

; CHECK-LABEL: define internal void @needs(i64 %x, ptr %0, i32 %1)
; CHECK-NEXT: store i32 %1, ptr %0
define internal void @needs(i64 %x) {
  %thread = call ptr @__omp_rt_thread()
  %traits = call i32 @__omp_rt_traits()
  store i32 %traits, ptr %thread
  ret void
}

define internal void @plain() {
  ret void
}

; CHECK-LABEL: @kernel()
; CHECK-NEXT: [[STATE:%.*]] = alloca
; CHECK-NEXT: call void @__omp_rt_start(ptr null)
; CHECK-NEXT: call void @needs(i64 7, ptr [[STATE]], i32 5)
; CHECK-NEXT: call void @plain()
define spir_kernel void @kernel() "omp-generic" "omp-gated" {
  call void @needs(i64 7)
  call void @plain()
  ret void
}

; CHECK-LABEL: @dynamic_memory(ptr addrspace(3) %0)
; CHECK: [[MEMORY:%.*]] = addrspacecast ptr addrspace(3) %0 to ptr
; CHECK: call void @__omp_rt_start(ptr [[MEMORY]])
define spir_kernel void @dynamic_memory() {
  call ptr @llvm_omp_target_dynamic_shared_alloc()
  ret void
}
