; A virtual call can reach only the functions in its slot of the tables.
; RUN: offload-opt -passes=omp-mark-virtual-calls -S < %s | FileCheck %s

; A table without type metadata could hold any function.
; RUN: sed 's/, !type !0//' %s | offload-opt -passes=omp-mark-virtual-calls -S | not grep '!callees'

@_ZTV1A = constant [3 x ptr] [ptr null, ptr @first, ptr @second], !type !0
declare void @first()
declare void @second()

; CHECK: call void %virtual(), !callees [[CALLEES:![0-9]+]]
; CHECK: call void %plain(){{$}}
; CHECK: [[CALLEES]] = !{ptr @second}
define void @f(ptr %object, ptr %plain) {
  %table = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %table, i64 1
  %virtual = load ptr, ptr %slot, !invariant.load !{}
  call void %virtual()
  call void %plain()
  ret void
}

!0 = !{i64 8, !"_ZTS1A"}
