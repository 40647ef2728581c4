; RUN: offload-opt -passes=cuda-wrap-libclc -S %s | FileCheck %s
; libclc's sin loses the sign of zero, so it is wrapped. Its cos is called directly.

target triple = "nvptx64-nvidia-cuda"

; CHECK: declare float @zep_lib_mended_sin_f32(float)
; CHECK: declare float @zep_math_cos_f32(float)
declare float @zep_math_sin_f32(float)
declare float @zep_math_cos_f32(float)
