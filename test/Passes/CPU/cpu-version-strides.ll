; RUN: offload-opt -passes=cpu-version-strides -S %s | FileCheck %s
; A loop with a loaded stride in bytes gets a copy. One with a stride in elements
; stays, and so does the loop of a kernel that uses its local id.
; RUN: sed 's/ptr i8,/ptr float,/' %s | offload-opt -passes=cpu-version-strides -S | not grep contiguous
; RUN: sed 's/store i32 0/store i32 %x/' %s | offload-opt -passes=cpu-version-strides -S | not grep contiguous

; CHECK:       [[STRIDE:%[0-9]+]] = freeze i64 %stride
; CHECK-NEXT:  icmp eq i64 [[STRIDE]], 4
; CHECK:       br i1 {{.*}}, label %start.split.contiguous, label %start.split
; CHECK:       %offset.contiguous = mul i64 %i.contiguous, 4
; CHECK:       %offset = mul i64 %i, %stride
; CHECK:       phi float [ %value, %loop ], [ %value.contiguous, %loop.contiguous ]
define void @zep_k_last.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
start:
  %stride = load i64, ptr %args
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %offset = mul i64 %i, %stride
  %element = getelementptr i8, ptr %storage, i64 %offset
  %value = load float, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %end
end:
  store float %value, ptr %group
  store i32 0, ptr %args
  ret void
}
