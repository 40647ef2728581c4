; A pointer keeps the storage class of its origin, unless it may have either of two.
; RUN: llvm-as %s -o %t.bc
; RUN: %{build}/libexec/level-zero/spirv-link --passes=check-ir %t.bc -o %t.spv
; RUN: spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s

target datalayout = "e-i64:64-n8:16:32:64"

@Group = internal addrspace(3) global i32 undef

; CHECK: OpEntryPoint Kernel %kernel "kernel" %Group
; CHECK: OpExecutionMode %kernel MaxWorkgroupSizeINTEL 64 1 1
; CHECK: %Group = OpVariable %_ptr_Workgroup_uint Workgroup

; A kernel's pointers arrive as integers.
; CHECK-COUNT-2: OpFunctionParameter %ulong
; CHECK: OpConvertUToPtr %_ptr_CrossWorkgroup_uchar
; CHECK: OpSelect %_ptr_CrossWorkgroup_uchar
; CHECK: OpSelect %_ptr_Generic_uchar
define spir_kernel void @kernel(ptr %a, ptr %b, i32 %x) "omp-max-threads"="64" {
  %zero = icmp eq i32 %x, 0
  %global = select i1 %zero, ptr %a, ptr %b
  store i32 1, ptr %global
  %either = select i1 %zero, ptr %a, ptr addrspacecast (ptr addrspace(3) @Group to ptr)
  store i32 2, ptr %either
  ret void
}

!llvm.commandline = !{!0}
!0 = !{!"level-zero.cfg/2"}
