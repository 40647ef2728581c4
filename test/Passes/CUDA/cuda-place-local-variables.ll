; RUN: offload-opt -passes=cuda-place-local-variables -S %s | FileCheck %s --implicit-check-not=@large
; A kernel with over 48 KiB of local variables gets them in dynamic shared memory.

target triple = "nvptx64-nvidia-cuda"

; CHECK: @small = internal addrspace(3) global
@large = internal addrspace(3) global [50000 x i8] undef
@small = internal addrspace(3) global i32 undef

; CHECK:      define ptx_kernel void @zep_k_big() [[BIG:#[0-9]+]] {
; CHECK-NEXT:   store i8 1, ptr addrspace(3) @zep_dynamic_shared
define ptx_kernel void @zep_k_big() {
  store i8 1, ptr addrspace(3) @large
  ret void
}

; CHECK:      define ptx_kernel void @zep_k_modest() {
; CHECK-NEXT:   store i32 2, ptr addrspace(3) @small
define ptx_kernel void @zep_k_modest() {
  store i32 2, ptr addrspace(3) @small
  ret void
}

; CHECK: attributes [[BIG]] = { "zep-cuda-dynamic-bytes"="50048" }
