; RUN: offload-opt -passes=cuda-publish-functions -S %s | FileCheck %s --implicit-check-not=zep_address
; Only a marked function gets a variable with its address.

target triple = "nvptx64-nvidia-cuda"

; CHECK: @zep_address_zep_f_marked = addrspace(1) constant ptr @zep_f_marked
define void @zep_f_marked() "zep-exported" {
  ret void
}

define void @zep_f_unmarked() {
  ret void
}
