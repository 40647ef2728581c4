; An exported variable holds the address of another, after its first member.
; RUN: offload-opt -passes=omp-share-variables,check-ir -S < %s | FileCheck %s

@Target = global i32 1
@Holder = global [2 x ptr] [ptr null, ptr @Target]

; CHECK: store ptr %{{.*}}, ptr getelementptr (i8, ptr @Holder, i64 8)
