; RUN: not offload-opt -passes=cuda-check-frames -disable-output %s 2>&1 | FileCheck %s
; RUN: sed s/524288/524287/ %s | offload-opt -passes=cuda-check-frames -disable-output
; A frame of 512 KiB is refused, and one that is a byte smaller is not.

target triple = "nvptx64-nvidia-cuda"

; CHECK: error: large needs 524288 bytes of private memory
define void @large() {
  %array = alloca [524288 x i8]
  ret void
}
