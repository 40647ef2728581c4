; An undefined symbol remembers a user, if it has one.
; RUN: offload-opt -passes=omp-note-referrers -S < %s | FileCheck %s

; CHECK: declare !offload.referrer [[USER:![0-9]+]] void @used()
; CHECK: declare void @unused()
; CHECK: [[USER]] = !{!"user", !""}
declare void @used()
declare void @unused()

define void @user() {
  call void @used()
  ret void
}
