; RUN: offload-opt -passes=cpu-add-item-parameters -S %s | FileCheck %s
; Definitions, direct calls and indirect calls get the parameters. Declarations do not.

; CHECK:      define void @caller(ptr {{.*}}dereferenceable{{.*}} %0, i32 range(i32 0, 1024) %1, i32 {{.*}} %2, i32 {{.*}} %3, ptr %4)
; CHECK-NEXT:   call void @callee(ptr {{.*}} %0, i32 {{.*}} %1, i32 {{.*}} %2, i32 {{.*}} %3, i32 7)
; CHECK-NEXT:   call void %4(ptr {{.*}} %0, i32 {{.*}} %1, i32 {{.*}} %2, i32 {{.*}} %3)
; CHECK-NEXT:   call void @zep.barrier()
define void @caller(ptr %pointer) {
  call void @callee(i32 7)
  call void %pointer()
  call void @zep.barrier()
  ret void
}

define void @callee(i32 %n) {
  ret void
}

declare void @zep.barrier() convergent
