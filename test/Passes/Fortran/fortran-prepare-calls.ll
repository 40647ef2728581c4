; RUN: offload-opt -passes=fortran-prepare-calls -S < %s | FileCheck %s

declare ptr @malloc(i64)
declare void @_FortranAAssign(ptr, ptr, ptr, i32)

; Only a descriptor without an addendum is sure to have an intrinsic type.
; CHECK: call ptr @__omp_fortran_allocate(i64 8)
; CHECK-NEXT: call void @_FortranAAssignOfIntrinsicType(ptr %to, ptr %plain,
; CHECK-NEXT: call void @_FortranAAssign(ptr %to, ptr %derived,
; CHECK-NEXT: call void @_FortranAAssign(ptr %to, ptr %unknown,
define void @f(ptr %to, ptr %unknown) {
  %plain = alloca { ptr, i64, i32, i8, i8, i8, i8, [1 x [3 x i64]] }
  %derived = alloca { ptr, i64, i32, i8, i8, i8, i8, ptr, [1 x i64] }
  %memory = call ptr @malloc(i64 8)
  call void @_FortranAAssign(ptr %to, ptr %plain, ptr null, i32 0)
  call void @_FortranAAssign(ptr %to, ptr %derived, ptr null, i32 0)
  call void @_FortranAAssign(ptr %to, ptr %unknown, ptr null, i32 0)
  ret void
}
