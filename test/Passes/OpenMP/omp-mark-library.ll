; The private variables that other images can reach get the library's identity,
; and its constructors run only in the first image.
; RUN: offload-opt -passes='omp-mark-library<0123456789abcdef>' -S < %s | FileCheck %s

; CHECK: @Public = protected global
; CHECK: @.Reached.lib0123456789abcdef = internal global
; CHECK: @Constant = internal constant
; CHECK: @OnlyInKernel = internal global
; CHECK: @.Imported.libffffffffffffffff = linkonce hidden global
; CHECK: @llvm.global_ctors = {{.*}} { i32 1, ptr @construct_library, ptr null }]
@Public = protected global ptr @callback
@Reached = internal global i32 0
@Constant = internal constant ptr @Reached
@OnlyInKernel = internal global i32 0
@.Imported.libffffffffffffffff = linkonce hidden global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @construct, ptr null }]

; CHECK: define hidden ptr @offered() [[CALLED:#[0-9]+]]
define hidden ptr @offered() {
  store i32 1, ptr @.Imported.libffffffffffffffff
  ret ptr @Constant
}

; CHECK: define internal void @callback() [[ADDRESS:#[0-9]+]]
define internal void @callback() {
  ret void
}

define internal void @construct() {
  ret void
}

define weak_odr spir_kernel void @__omp_offloading_f_l1() {
  store i32 1, ptr @OnlyInKernel
  call ptr @offered()
  ret void
}

; CHECK-LABEL: define internal void @construct_library
; CHECK: load i32, ptr @.constructed.lib0123456789abcdef
; CHECK: store i32 1, ptr @.constructed.lib0123456789abcdef
; CHECK: call void @construct()
; CHECK: attributes [[CALLED]] = { "omp-called-by-region" }
; CHECK: attributes [[ADDRESS]] = { "omp-address-name"="callback.lib0123456789abcdef" }
