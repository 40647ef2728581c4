; Hooks are to be inlined, and late hooks are exported. Other functions stay.
; RUN: offload-opt -passes=omp-prepare-hooks -S < %s | FileCheck %s

; CHECK: define internal void @__omp_rt_team_barrier() #0
define internal void @__omp_rt_team_barrier() noinline {
  ret void
}

; CHECK: define dso_local void @__omp_rt_stack_grow() #0
define internal void @__omp_rt_stack_grow() {
  ret void
}

; CHECK: define internal void @program() #1
define internal void @program() noinline {
  ret void
}

; CHECK: #0 = { alwaysinline }
; CHECK: #1 = { noinline }
