; RUN: offload-opt -passes=cuda-lower-kernels -S %s | FileCheck %s
; A kernel takes an offset for local memory, and the LaunchState last. Its size limits
; reach ptxas. Other functions stay as they are.

target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @zep_f_helper(ptr %p) {
define void @zep_f_helper(ptr %p) {
  ret void
}

; CHECK:      define ptx_kernel void @zep_k_k(ptr %0, i32 %1, <4 x i64> %2) [[FIXED:#[0-9]+]]
; CHECK-NEXT:   [[OFFSET:%.*]] = zext i32 %1 to i64
; CHECK-NEXT:   getelementptr inbounds i8, ptr addrspace(3) @zep_dynamic_shared, i64 [[OFFSET]]
define void @zep_k_k(ptr %global, ptr "zep-local" %local) "zep-group-size-x"="8" "zep-group-size-y"="4" "zep-group-size-z"="1" {
  store ptr %global, ptr %local
  ret void
}

; CHECK: define ptx_kernel void @zep_k_bounded(<4 x i64> %0) [[BOUNDED:#[0-9]+]]
define void @zep_k_bounded() "zep-max-group-size"="4096" {
  ret void
}

; CHECK: attributes [[FIXED]] = { "nvvm.reqntid"="8,4,1"
; CHECK: attributes [[BOUNDED]] = { "nvvm.maxntid"="1024"
