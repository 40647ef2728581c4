; Unreachable code goes, even in a cycle. Hooks and their callees stay.
; RUN: offload-opt -passes=omp-remove-unused -S < %s | FileCheck %s --implicit-check-not=@unused

define internal void @unused() {
  call void @unused()
  ret void
}

; CHECK: define internal void @__omp_rt_hook()
define internal void @__omp_rt_hook() {
  call void @helper()
  ret void
}

; CHECK: define internal void @helper()
define internal void @helper() {
  ret void
}
