; Debug information goes. So do the marks of -O0, but only from an object that has them.
; RUN: offload-opt -passes=omp-prepare-object -S < %s | FileCheck %s --implicit-check-not='!DI' --implicit-check-not=noinline
; RUN: sed 's/ optnone//' %s | offload-opt -passes=omp-prepare-object -S | FileCheck %s --check-prefix=OPTIMISED

; CHECK: define void @f() {
; OPTIMISED: attributes #0 = { noinline }
define void @f() noinline optnone !dbg !2 {
  ret void
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
