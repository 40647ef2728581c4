; Only the accesses that depend on the result 1 of a reduction across teams are marked.
; RUN: offload-opt -passes=omp-mark-reduction-results -S < %s | FileCheck %s

declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2()
declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2()

; CHECK-LABEL: @teams(
; CHECK: store i32 0, ptr %p, align 4{{$}}
; CHECK: load i32, ptr %p, align 4, !omp.one_thread
; CHECK: store i32 %old, ptr %p, align 4, !omp.one_thread
; CHECK: store i32 2, ptr %p, align 4{{$}}
define void @teams(ptr %p) {
  store i32 0, ptr %p
  %result = call i32 @__kmpc_nvptx_teams_reduce_nowait_v2()
  %last = icmp eq i32 %result, 1
  br i1 %last, label %deliver, label %done
deliver:
  %old = load i32, ptr %p
  br label %further
further:
  store i32 %old, ptr %p
  br label %done
done:
  store i32 2, ptr %p
  ret void
}

; Each team delivers the result of a parallel region.
; CHECK-LABEL: @parallel(
; CHECK-NOT: !omp.one_thread
define void @parallel(ptr %p) {
  %result = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2()
  %last = icmp eq i32 %result, 1
  br i1 %last, label %deliver, label %done
deliver:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}

define void @alsoReachedOtherwise(ptr %p) {
  %result = call i32 @__kmpc_nvptx_teams_reduce_nowait_v2()
  %last = icmp eq i32 %result, 1
  br i1 %last, label %deliver, label %other
other:
  br label %deliver
deliver:
  store i32 1, ptr %p
  ret void
}
