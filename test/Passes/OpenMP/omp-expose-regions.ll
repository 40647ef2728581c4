; Functions that lead to a region are inlined, unless they are recursive.
; RUN: offload-opt -passes=omp-expose-regions -S < %s 2>%t | FileCheck %s

; A region that stays behind gets one thread, which is worth a warning if it asks for more.
; RUN: FileCheck %s --check-prefix=WARN --implicit-check-not=warning < %t
; RUN: sed 's/i32 4)/i32 -1)/' %s | offload-opt -passes=omp-expose-regions -disable-output 2>&1 | count 0
; WARN: warning: a parallel region in 'recursive' gets one thread

%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32}
@Environment = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)

define void @region(i32 %if, i32 %threads) "omp-region"="outlined" {
  ret void
}

define void @forks() {
  call void @region(i32 1, i32 4)
  ret void
}

define void @recursive() {
  call void @region(i32 1, i32 4)
  call void @recursive()
  ret void
}

define void @serial() {
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK: call void @region(
; CHECK-NEXT: call void @recursive()
; CHECK-NEXT: call void @serial()
define spir_kernel void @kernel() {
  call i32 @__kmpc_target_init(ptr @Environment)
  call void @forks()
  call void @recursive()
  call void @serial()
  ret void
}
