; The named definitions become weak.
; RUN: offload-opt -passes='omp-yield-definitions<Twice;Declared>' -S < %s | FileCheck %s

; CHECK: @Twice = weak global
; CHECK: @Declared = external global
; CHECK: @Once = global
@Twice = global i32 1
@Declared = external global i32
@Once = global i32 2
