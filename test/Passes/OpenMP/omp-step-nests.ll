; On a GPU a thread keeps its row and column. Only a CPU divides the counter.
; RUN: offload-opt -passes=omp-step-nests -S < %s | FileCheck %s
;
; Nothing changes with larger chunks, or if the size is not the whole product.
; RUN: sed 's/i64 1, i64 1)/i64 1, i64 4)/' %s | offload-opt -passes=omp-step-nests -S | not grep 'digit'
; RUN: sed 's/last = sub i64 .total/last = sub i64 %wide.rows/' %s | offload-opt -passes=omp-step-nests -S | not grep 'digit'

declare void @__kmpc_for_static_init_8(ptr, i32, i32, ptr, ptr, ptr, ptr, i64, i64)
declare void @visit(i64, i64)
declare i1 @test()

; CHECK: [[CPU:%.*]] = call i1 @__spirv_SpecConstantFalse(
; CHECK: icmp ne i32 %rows, 0
; CHECK: icmp sgt i32 %columns, 0
; CHECK: icmp ugt i64 %total,
; CHECK: loop:
; CHECK-NEXT: [[COLUMN:%.*]] = phi i32
; CHECK-NEXT: [[ROW:%.*]] = phi i32
; CHECK: body:
; CHECK-NEXT: zext i32 [[ROW]] to i64
; CHECK-NEXT: br i1 [[CPU]],
; CHECK: sdiv i64 %i, %width
; CHECK: zext i32 [[COLUMN]] to i64
; CHECK: call void @visit(
; CHECK: [[ROOM:%.*]] = sub i32 %columns,
; CHECK-NEXT: [[CARRY:%.*]] = icmp uge i32 {{.*}}, [[ROOM]]
; CHECK: zext i1 [[CARRY]] to i32
; CHECK: select i1 [[CPU]], i1 %repeats,
define void @nest(i32 %rows, i32 %columns, ptr %lower, ptr %upper, ptr %stride) {
entry:
  %wide.rows = zext i32 %rows to i64
  %width = sext i32 %columns to i64
  %total = mul i64 %wide.rows, %width
  %last = sub i64 %total, 1
  store i64 0, ptr %lower
  store i64 %last, ptr %upper
  call void @__kmpc_for_static_init_8(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr %upper, ptr %stride, i64 1, i64 1)
  %first = load i64, ptr %lower
  %enters = call i1 @test()
  br label %loop
loop:
  %i = phi i64 [%first, %entry], [%next, %body]
  %more = phi i1 [%enters, %entry], [%repeats, %body]
  br i1 %more, label %body, label %end
body:
  %row = sdiv i64 %i, %width
  %start = mul i64 %row, %width
  %column = sub i64 %i, %start
  call void @visit(i64 %row, i64 %column)
  %by = load i64, ptr %stride
  %repeats = call i1 @test()
  %next = add i64 %i, %by
  br label %loop
end:
  ret void
}
