; A region that only shares a loop needs no threads on a CPU. It does if it asks
; about them, counts them, waits, or carries state under `num_threads`.
; DEFINE: %{mark} = offload-opt -passes=omp-mark-serial-teams -S
; Without `num_threads`, such a region also takes any team size on a GPU.
; RUN: %{mark} < %s | FileCheck %s -D#RULES=0x28000000
; RUN: sed 's/;state//' %s | %{mark} | FileCheck %s -D#RULES=0x28000000
; RUN: sed 's/i32 -1/i32 8/' %s | %{mark} | FileCheck %s -D#RULES=0x20000000
; RUN: sed 's/;state//; s/i32 -1/i32 8/' %s | %{mark} | FileCheck %s --check-prefix=KEEP
; RUN: sed 's/;asks//' %s | %{mark} | FileCheck %s --check-prefix=KEEP
; RUN: sed 's/;counts//' %s | %{mark} | FileCheck %s --check-prefix=KEEP
; RUN: sed 's/;waits//' %s | %{mark} | FileCheck %s --check-prefix=KEEP

; CHECK: @Environment = {{.*}} i32 [[#RULES]] }
; CHECK: "omp-serial-on-cpu"
; KEEP: @Environment = {{.*}} i32 0 }
; KEEP-NOT: "omp-serial-on-cpu"
%Configuration = type {i8, i8, i8, i32, i32, i32, i32, i32, i32}
@Environment = constant {%Configuration} {%Configuration {i8 0, i8 0, i8 2, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0}}
declare i32 @__kmpc_target_init(ptr)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare i32 @omp_get_thread_num()

define void @wait(ptr %flag) {
entry:
  br label %poll
poll:
  %set = load atomic i32, ptr %flag acquire, align 4
  %unset = icmp eq i32 %set, 0
  br i1 %unset, label %poll, label %end
end:
  ret void
}

define void @outlined(ptr %shared) {
entry:
  %lower = alloca i32
  %upper = alloca i32
  ;counts atomicrmw add ptr %shared, i32 1 monotonic
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 34, ptr null, ptr %lower, ptr %upper, ptr null, i32 1, i32 1)
  %first = load i32, ptr %lower
  br label %loop
loop:
  %i = phi i32 [%first, %entry], [%next, %loop]
  ;state %previous = phi i32 [0, %entry], [%i, %loop]
  ;asks call i32 @omp_get_thread_num()
  ;waits call void @wait(ptr %shared)
  %ticket = atomicrmw add ptr %shared, i32 1 monotonic
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %ticket
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @region(i32, i32, i32, ptr %shared) "omp-region"="outlined" {
  call void @outlined(ptr %shared)
  ret void
}

define spir_kernel void @kernel(ptr %shared) "omp-reduces" {
  call i32 @__kmpc_target_init(ptr @Environment)
  call void @region(i32 1, i32 -1, i32 0, ptr %shared)
  ret void
}
