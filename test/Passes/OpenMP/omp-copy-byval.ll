; The callee copies a `byval` argument, and leaves other pointers alone.
; RUN: offload-opt -passes=omp-copy-byval -S < %s | FileCheck %s --implicit-check-not='byval('

; CHECK: [[COPY:%.*]] = alloca [4 x i32]
; CHECK-NEXT: @llvm.memcpy{{.*}}(ptr align 4 [[COPY]], ptr align 4 %value, i64 16,
; CHECK-NEXT: store i32 1, ptr [[COPY]]
; CHECK-NEXT: store i32 1, ptr %reference
define void @callee(ptr byval([4 x i32]) align 4 %value, ptr %reference) {
  store i32 1, ptr %value
  store i32 1, ptr %reference
  ret void
}

define void @caller(ptr %p) {
  call void @callee(ptr byval([4 x i32]) align 4 %p, ptr %p)
  ret void
}
