; Code reaches an exported variable through a table that the host can redirect.
; RUN: offload-opt -passes=omp-share-variables -S < %s | FileCheck %s

@Exported = global i32 1
@Hidden = hidden global i32 2
@Fixed = constant i32 3
@Holder = internal constant ptr @Exported

; CHECK: @Holder = internal global ptr @Exported
; CHECK: @__omp_shared_variables = global [1 x ptr] [ptr @Exported]
; CHECK: @__omp_shared_variable_names = global [9 x i8] c"Exported\00"
; CHECK: @llvm.global_ctors = {{.*}} ptr @0

; CHECK-LABEL: define void @f(
; CHECK: load i64, ptr @__omp_shared_variables
; CHECK: [[ADDRESS:%.*]] = addrspacecast
; CHECK: load i32, ptr @Fixed
; CHECK: store i32 %value, ptr [[ADDRESS]]
; CHECK: store i32 %value, ptr @Hidden
define void @f() {
  %value = load i32, ptr @Fixed
  store i32 %value, ptr @Exported
  store i32 %value, ptr @Hidden
  ret void
}

; A constructor redirects the address in an initial value.
; CHECK-LABEL: define internal void @0(
; CHECK: [[ADDRESS:%.*]] = addrspacecast
; CHECK: store ptr [[ADDRESS]], ptr @Holder
