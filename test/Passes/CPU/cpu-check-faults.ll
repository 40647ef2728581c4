; RUN: offload-opt -passes=cpu-check-faults -S %s | FileCheck %s
; Null calls, unreachable code and recursion are checked. Plain code gets only a bound on
; its stack.

; CHECK:      @zep_k_plain.entry({{.*}}) [[PLAIN:#[0-9]+]]
; CHECK-NEXT:   alloca
; CHECK-NEXT:   ret void
define void @zep_k_plain.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  %array = alloca [10000 x i8]
  ret void
}

; CHECK:      @zep_k_risky.entry({{.*}}) [[RISKY:#[0-9]+]]
; CHECK-NEXT:   icmp eq ptr %args, null
; CHECK:        call void @zep.cpu.fail(i32 3)
; CHECK:        call void %args()
; CHECK-NEXT:   call void @zep.cpu.fail(i32 2)
define void @zep_k_risky.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) {
  call void %args()
  unreachable
}

; CHECK:      @recurses()
; CHECK-NEXT:   call void @zep.cpu.check_stack(i64 0)
define void @recurses() {
  call void @recurses()
  ret void
}

; CHECK: attributes [[PLAIN]] = { "zep-cpu-frame-bytes"="10{{[0-9][0-9][0-9]}}" "zep-cpu-unbounded"="0" }
; CHECK: attributes [[RISKY]] = { {{.*}} "zep-cpu-unbounded"="1" }
