; A parameter is light if a launch makes only a few plain accesses through it.
; RUN: offload-opt -passes=omp-note-light-parameters -S < %s \
; RUN:   | FileCheck %s --implicit-check-not=_light_parameters --implicit-check-not=omp.one_thread

%Fields = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
@serial_kernel_environment = constant { %Fields } { %Fields { i8 0, i8 0, i8 1, i32 1, i32 1, i32 1, i32 1, i32 0, i32 0 } }
@busy_kernel_environment = constant { %Fields } { %Fields { i8 0, i8 0, i8 1, i32 1, i32 1, i32 1, i32 1, i32 0, i32 0 } }
@teams_kernel_environment = constant { %Fields } { %Fields { i8 0, i8 0, i8 1, i32 1, i32 256, i32 0, i32 0, i32 0, i32 0 } }
@threads_kernel_environment = constant { %Fields } { %Fields { i8 0, i8 0, i8 2, i32 1, i32 256, i32 1, i32 1, i32 0, i32 0 } }

declare void @use(ptr)

; Bit 0 says that this holds only for one team.
; CHECK: @serial_light_parameters = constant i64 3
define spir_kernel void @serial(ptr %launch, ptr addrspace(1) %plain, ptr %atomic, ptr %load, ptr %volatile, ptr %passed, ptr %stored, ptr %looped, i64 %value) {
entry:
  %generic = addrspacecast ptr addrspace(1) %plain to ptr
  %member = getelementptr i32, ptr %generic, i64 %value
  store ptr %stored, ptr %member
  atomicrmw add ptr %atomic, i32 1 monotonic
  load atomic i32, ptr %load monotonic, align 4
  store volatile i32 0, ptr %volatile
  call void @use(ptr %passed)
  br label %loop
loop:
  %again = load i1, ptr %looped
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The limit is for all parameters together.
define spir_kernel void @busy(ptr %launch, ptr %a, ptr %b) {
  store i32 0, ptr %a
  store i32 1, ptr %a
  store i32 2, ptr %a
  store i32 3, ptr %a
  store i32 4, ptr %a
  store i32 0, ptr %b
  store i32 1, ptr %b
  store i32 2, ptr %b
  store i32 3, ptr %b
  ret void
}

; CHECK: @teams_light_parameters = constant i64 4
define spir_kernel void @teams(ptr %launch, ptr %flag, ptr %sum) {
  store i32 1, ptr %flag
  store i32 1, ptr %sum, !omp.one_thread !{}
  ret void
}

define spir_kernel void @threads(ptr %launch, ptr %flag) {
  store i32 1, ptr %flag
  ret void
}
