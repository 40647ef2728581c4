; Only assembly without instructions goes, and only if its result is known.
; RUN: offload-opt -passes=spirv-drop-empty-assembly -S < %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NEXT: fence syncscope("singlethread")
; CHECK-NEXT: call void asm sideeffect "nop", "r"(i32 %x)
; CHECK-NEXT: %unknown = call i32 asm "", "=r"()
define i32 @f(i32 %x) {
  %same = call i32 asm sideeffect "", "=r,0"(i32 %x)
  call void asm sideeffect " ", "~{memory}"()
  call void asm sideeffect "nop", "r"(i32 %same)
  %unknown = call i32 asm "", "=r"()
  ret i32 %unknown
}
