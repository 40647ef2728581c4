; Variables go to the stack. One is shared if it is published and its owner then waits.
; RUN: offload-opt -passes=omp-stack-locals -S < %s | FileCheck %s

@Mailbox = global ptr null
declare ptr @__kmpc_alloc_shared(i64)
declare void @__kmpc_free_shared(ptr, i64)
declare void @__kmpc_barrier()

; CHECK-LABEL: @waits(
; CHECK-DAG: alloca [8 x i8], align 8{{$}}
; CHECK-DAG: alloca [4 x i8], align 4, !omp.shared
; CHECK-NOT: @__kmpc_free_shared
define void @waits() {
  %published = call ptr @__kmpc_alloc_shared(i64 4)
  %private = call ptr @__kmpc_alloc_shared(i64 8)
  store ptr %published, ptr @Mailbox
  call void @__kmpc_barrier()
  call void @__kmpc_free_shared(ptr %published, i64 4)
  ret void
}

; In an SPMD region, clang leaves every variable on the stack.
; CHECK-LABEL: @region(
; CHECK-NEXT: alloca i32, align 4, !omp.shared
define void @region() {
  %published = alloca i32
  store ptr %published, ptr @Mailbox
  call void @__kmpc_barrier()
  ret void
}

; CHECK-LABEL: @never_waits(
; CHECK-NEXT: alloca [4 x i8], align 4{{$}}
; CHECK-NEXT: [[MARK:%.*]] = call ptr @llvm.stacksave
; CHECK-NEXT: alloca i8, i64 %size, align 16{{$}}
; CHECK: call void @llvm.stackrestore.p0(ptr [[MARK]])
define void @never_waits(i64 %size) {
  %published = call ptr @__kmpc_alloc_shared(i64 4)
  %variable = call ptr @__kmpc_alloc_shared(i64 %size)
  store ptr %published, ptr @Mailbox
  call void @__kmpc_free_shared(ptr %variable, i64 %size)
  ret void
}
