; An atomic addition of floats becomes a loop. One of integers stays.
; RUN: offload-opt -passes=spirv-lower-float-atomics -S < %s | FileCheck %s --implicit-check-not='atomicrmw fadd'

; CHECK: fadd float
; CHECK: cmpxchg ptr %p, i32
; CHECK: atomicrmw add
define void @f(ptr %p) {
  atomicrmw fadd ptr %p, float 1.0 monotonic
  atomicrmw add ptr %p, i32 1 monotonic
  ret void
}
