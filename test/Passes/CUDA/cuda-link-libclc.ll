; RUN: offload-opt -passes=cuda-link-libclc -S %s | FileCheck %s --implicit-check-not=@_Z3sinf
; The functions that are called become internal definitions. Others are not linked.

target triple = "nvptx64-nvidia-cuda"

; CHECK: define internal {{.*}}float @_Z4cbrtf(
define float @user(float %x) {
  %y = call float @_Z4cbrtf(float %x)
  ret float %y
}

declare float @_Z4cbrtf(float)
