; A helper accesses a struct of three bytes by its true sizes and alignment.
; RUN: offload-opt -passes=omp-mend-reductions -S < %s | FileCheck %s

declare i32 @__kmpc_shuffle_int32(i32, i16, i16)

; CHECK-LABEL: @_omp_reduction_shuffle_and_reduce_func(
; CHECK: load i16, ptr %own, align 1
; CHECK: [[PIECE:%.*]] = trunc i32 %shuffled to i16
; CHECK: store i16 [[PIECE]], ptr %remote, align 1
; CHECK: @llvm.memcpy{{.*}}(ptr align 1 %own, ptr align 1 %remote, i64 3,
define void @_omp_reduction_shuffle_and_reduce_func(ptr %own) {
  %remote = alloca {i8, i8, i8}, align 8
  %piece = load i16, ptr %own, align 2
  %wide = sext i16 %piece to i32
  %shuffled = call i32 @__kmpc_shuffle_int32(i32 %wide, i16 1, i16 1)
  store i32 %shuffled, ptr %remote, align 4
  call void @llvm.memcpy(ptr align 8 %own, ptr align 8 %remote, i64 3, i1 false)
  ret void
}

; CHECK-LABEL: @program(
; CHECK: @llvm.memcpy{{.*}}(ptr align 8 %to, ptr align 8 %from, i64 3,
define void @program(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr align 8 %to, ptr align 8 %from, i64 3, i1 false)
  ret void
}
