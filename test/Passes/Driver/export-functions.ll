; RUN: offload-opt -passes=export-functions -S %s | FileCheck %s
; Only a function that the module defines and exports is marked.

; CHECK: define void @zep_f_exported() [[EXPORTED:#[0-9]+]] {
define void @zep_f_exported() {
  ret void
}

; CHECK: define internal void @zep_f_copied() {
define internal void @zep_f_copied() {
  ret void
}

; CHECK: define void @zep_k_kernel() {
define void @zep_k_kernel() {
  ret void
}

; CHECK: attributes [[EXPORTED]] = { "zep-exported" }
