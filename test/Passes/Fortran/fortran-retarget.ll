; RUN: offload-opt -passes=fortran-retarget -S < %s | FileCheck %s --implicit-check-not=exec_mode

; CHECK: target triple = "spirv64-intel"
; CHECK: @plain = {{.*}} i32 1, i32 256 }
; CHECK: @limited = {{.*}} i32 1, i32 64 }
; CHECK: @llvm.compiler.used = {{.*}} [ptr @kept]
; CHECK: define spir_kernel void @kernel
target triple = "nvptx64-nvidia-cuda"

%fields = type { i8, i8, i8, i32, i32 }
@plain = constant { %fields } { %fields { i8 0, i8 1, i8 2, i32 1, i32 128 } }
@limited = constant { %fields } { %fields { i8 0, i8 1, i8 2, i32 1, i32 64 } }
@kept = internal global i32 0
@__omp_offloading_1_2_f_l3_exec_mode = weak constant i8 2
@llvm.compiler.used = appending global [1 x ptr] [ptr @__omp_offloading_1_2_f_l3_exec_mode]
@llvm.compiler.used.1 = appending global [1 x ptr] [ptr @kept]

define ptx_kernel void @kernel() {
  call i32 @__kmpc_target_init(ptr @plain, ptr null)
  call i32 @__kmpc_target_init(ptr @limited, ptr null)
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
