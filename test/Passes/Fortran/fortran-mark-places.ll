; RUN: offload-opt -passes=fortran-mark-places -S < %s | FileCheck %s

declare void @elsewhere()

; CHECK: define void @f({{.*}}) [[FUNCTION:#[0-9]+]]
; CHECK-NEXT: call void @elsewhere(), {{.*}} !annotation [[PLACE:![0-9]+]]
; CHECK-NEXT: fadd x86_fp80 {{.*}} !annotation [[PLACE]]
; CHECK-NEXT: fadd float %x, %x, !dbg !{{[0-9]+$}}
define void @f(x86_fp80 %wide, float %x) !dbg !3 {
  call void @elsewhere(), !dbg !4
  %a = fadd x86_fp80 %wide, %wide, !dbg !4
  %b = fadd float %x, %x, !dbg !4
  ret void
}

; CHECK: attributes [[FUNCTION]] = { "offload-place"="a.f90:3" }
; CHECK: [[PLACE]] = !{!"offload-place", !"a.f90:5", !"f"}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !2)
!2 = !DIFile(filename: "a.f90", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 3, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 5, scope: !3)
