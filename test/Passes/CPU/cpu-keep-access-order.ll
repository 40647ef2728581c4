; RUN: offload-opt -passes=cpu-keep-access-order -S %s | FileCheck %s
; RUN: offload-opt -passes='default<O2>' -disable-output -print-after=cpu-keep-access-order %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=O2
; A loop stops being parallel if joining its strided loads would move one above a store.

; O2: IR Dump After cpu-keep-access-order

; CHECK-LABEL: @zep_k_reads_back.entry(
; CHECK-NOT:     !llvm.access.group
define void @zep_k_reads_back.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %even = getelementptr inbounds [2 x i32], ptr %args, i64 %i
  %odd = getelementptr inbounds i8, ptr %even, i64 4
  %a = load i32, ptr %even, !llvm.access.group !0
  store i32 %a, ptr %odd, !llvm.access.group !0
  %b = load i32, ptr %odd, !llvm.access.group !0
  %next = add nuw nsw i64 %i, 1
  %again = icmp ult i64 %next, 64
  br i1 %again, label %loop, label %exit, !llvm.loop !1
exit:
  ret void
}

; CHECK-LABEL: @zep_k_harmless.entry(
; CHECK-COUNT-2: !llvm.access.group
define void @zep_k_harmless.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %even = getelementptr inbounds [2 x i32], ptr %args, i64 %i
  %odd = getelementptr inbounds i8, ptr %even, i64 4
  %a = load i32, ptr %even, !llvm.access.group !0
  store i32 %a, ptr %odd, !llvm.access.group !0
  %next = add nuw nsw i64 %i, 1
  %again = icmp ult i64 %next, 64
  br i1 %again, label %loop, label %exit, !llvm.loop !1
exit:
  ret void
}

!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}
