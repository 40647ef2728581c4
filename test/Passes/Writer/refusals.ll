; The writer names what no pass has lowered, and the function that has it.
; RUN: llvm-as %s -o %t.bc
; RUN: not %{build}/libexec/level-zero/spirv-link --passes=check-ir %t.bc -o %t.spv 2>&1 | FileCheck %s
; CHECK: error: in 'kernel': the device has no 'llvm.readcyclecounter'

target datalayout = "e-i64:64-n8:16:32:64"

define spir_kernel void @kernel() {
  call i64 @llvm.readcyclecounter()
  ret void
}

!llvm.commandline = !{!0}
!0 = !{!"level-zero.cfg/2"}
