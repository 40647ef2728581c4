; A sum of scalars gets a form for sub-groups. Any other reduction declines.
; RUN: offload-opt -passes=omp-add-subgroup-sums -S < %s | FileCheck %s

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)

define void @sum_reduction_func(ptr %left, ptr %right) {
  %to = load ptr, ptr %left
  %from = load ptr, ptr %right
  %a = load float, ptr %to
  %b = load float, ptr %from
  %sum = fadd float %a, %b
  store float %sum, ptr %to
  ret void
}
define void @shuffle_sum(ptr %list) {
  call void @sum_reduction_func(ptr %list, ptr %list)
  ret void
}

define void @product_reduction_func(ptr %left, ptr %right) {
  %to = load ptr, ptr %left
  %from = load ptr, ptr %right
  %a = load float, ptr %to
  %b = load float, ptr %from
  %product = fmul float %a, %b
  store float %product, ptr %to
  ret void
}
define void @shuffle_product(ptr %list) {
  call void @product_reduction_func(ptr %list, ptr %list)
  ret void
}

; CHECK-LABEL: define void @f(
; CHECK-NEXT: ptr @shuffle_sum, ptr @subgroup_sum
; CHECK-NEXT: ptr @shuffle_product, ptr @subgroup_sum
define void @f(ptr %list) {
  call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 4, ptr %list, ptr @shuffle_sum, ptr null)
  call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 4, ptr %list, ptr @shuffle_product, ptr null)
  ret void
}

; CHECK-DAG: ret i32 0
; CHECK-DAG: [[OWN:%.*]] = select i1 {{.*}}, float -0.0
; CHECK-DAG: call float @__spirv_GroupFAdd(i32 3, i32 0, float [[OWN]])
; CHECK-DAG: ret i32 1
