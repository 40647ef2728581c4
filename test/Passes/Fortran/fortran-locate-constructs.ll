; RUN: offload-opt -passes=fortran-locate-constructs -S < %s | FileCheck %s

; CHECK: [[TEXT:@[0-9]+]] = {{.*}} c";/src/a.f90;f;7;9;;\00"
; CHECK: [[PLACE:@[0-9]+]] = {{.*}} ptr [[TEXT]] }
; CHECK: call void @__tgt_target_kernel(ptr [[PLACE]])
; CHECK: call void @other(ptr null)
define void @f() !dbg !3 {
  call void @__tgt_target_kernel(ptr null), !dbg !4
  call void @other(ptr null), !dbg !4
  ret void
}

declare void @__tgt_target_kernel(ptr)
declare void @other(ptr)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !2)
!2 = !DIFile(filename: "a.f90", directory: "/src")
!3 = distinct !DISubprogram(name: "f", file: !2, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 7, column: 9, scope: !3)
