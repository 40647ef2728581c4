; RUN: offload-opt -passes=fortran-mend-reductions -S < %s | FileCheck %s

%struct._globalized_locals_ty = type { [4 x i32] }

; A team's record holds the array, and not its address.
; CHECK: @environment = {{.*}} i32 0, i32 16 }
@environment = constant { { i8, i8, i8, i32, i32, i32, i32, i32 } } { { i8, i8, i8, i32, i32, i32, i32, i32 } { i8 0, i8 0, i8 2, i32 0, i32 0, i32 0, i32 0, i32 8 } }

declare i32 @__kmpc_target_init(ptr, ptr)
declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)
declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr, ptr, i32, i64, ptr, ptr, ptr, ptr)
declare void @__omp_fortran_variable_reduction()

define void @shuffle() {
  %list = alloca [1 x ptr]
  %array = alloca [4 x i32]
  ret void
}

define void @store(ptr %records, i32 %team) {
  %record = getelementptr %struct._globalized_locals_ty, ptr %records, i32 %team
  ret void
}

; CHECK-LABEL: @constant_size
; CHECK: @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 24,
; CHECK-NOT: critical
define void @constant_size(ptr %list) {
  %start = call i32 @__kmpc_target_init(ptr @environment, ptr null)
  %result = call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 8, ptr %list, ptr @shuffle, ptr null, ptr @store)
  %chosen = icmp eq i32 %result, 1
  br i1 %chosen, label %combine, label %done
combine:
  br label %done
done:
  ret void
}

; CHECK-LABEL: @variable_size
; CHECK-NEXT: icmp eq i32 1, 1
; CHECK: call void @__kmpc_critical(
; CHECK-NEXT: store i32 1, ptr %original
; CHECK: call void @__kmpc_end_critical(
; CHECK-NEXT: br label %done
define void @variable_size(ptr %list, ptr %original) {
  %result = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 8, ptr %list, ptr @shuffle, ptr null)
  %chosen = icmp eq i32 %result, 1
  br i1 %chosen, label %combine, label %done
combine:
  call void @__omp_fortran_variable_reduction()
  store i32 1, ptr %original
  br label %done
done:
  ret void
}
