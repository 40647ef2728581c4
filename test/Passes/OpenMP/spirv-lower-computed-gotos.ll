; Labels become numbers, also in tables. A label that is listed twice is one case.
; RUN: offload-opt -passes=spirv-lower-computed-gotos,check-ir -S < %s | FileCheck %s

; CHECK: @Table = constant [2 x ptr] [ptr inttoptr (i64 2 to ptr), ptr inttoptr (i64 1 to ptr)]
@Table = constant [2 x ptr] [ptr blockaddress(@f, %second), ptr blockaddress(@f, %first)]

; CHECK: switch i64
; CHECK-NEXT: i64 1, label %first
; CHECK-NEXT: i64 2, label %second
; CHECK-NEXT: ]
define i32 @f(ptr %label) {
entry:
  indirectbr ptr %label, [label %first, label %second, label %first]
first:
  %value = phi i32 [ 1, %entry ], [ 1, %entry ]
  ret i32 %value
second:
  ret i32 2
}
