; Public variables get the library's identity too, and copies of any may merge.
; RUN: offload-opt -passes='omp-export-library<0123456789abcdef>' -S < %s | FileCheck %s

; CHECK: @Public.lib0123456789abcdef = weak hidden global
; CHECK: @Inline.lib0123456789abcdef = linkonce hidden global i32 0{{$}}
; CHECK: @_ZGV6Inline.lib0123456789abcdef = linkonce hidden global
; CHECK: @.Private.lib0123456789abcdef = linkonce hidden global
; CHECK: @Table = protected constant
; CHECK: @Elsewhere = external global
$Inline = comdat any
@Public = protected global i32 1
@Inline = linkonce_odr protected global i32 0, comdat
@_ZGV6Inline = linkonce_odr protected global i64 0
@.Private.lib0123456789abcdef = internal global i32 0
@Table = protected constant i32 2
@Elsewhere = external global i32

; CHECK: define internal void @__dtor_Inline.lib0123456789abcdef
define internal void @__dtor_Inline() {
  ret void
}
