; RUN: offload-opt -passes=cuda-pad-initializers -S %s | FileCheck %s
; RUN: llc -mcpu=sm_70 %s -o - | FileCheck %s --check-prefix=LLVM
; A 3-vector in an initial value gets its padding as a fourth lane.

target triple = "nvptx64-nvidia-cuda"

; If this check fails, LLVM prints the padding itself, and the pass can go.
; LLVM: padded[{{[0-9]+}}] = {1, 2, 3, 9}

; CHECK: @padded = addrspace(1) global { <4 x i8>, i8 } { <4 x i8> <i8 1, i8 2, i8 3, i8 0>, i8 9 }
; CHECK: @whole = addrspace(1) global [1 x <2 x i8>] [<2 x i8> <i8 1, i8 2>]
@padded = addrspace(1) global { <3 x i8>, i8 } { <3 x i8> <i8 1, i8 2, i8 3>, i8 9 }
@whole = addrspace(1) global [1 x <2 x i8>] [<2 x i8> <i8 1, i8 2>]
