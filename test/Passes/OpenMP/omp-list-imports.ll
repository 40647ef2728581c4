; Each library is listed once.
; RUN: offload-opt -passes=omp-list-imports -S < %s | FileCheck %s
; RUN: offload-opt -passes=omp-list-imports -S < /dev/null | not grep imported

; CHECK: @__omp_imported_libraries = global {{.*}} c"0123456789abcdefliba.so\00fffffffffffffffflibb.so\00"
!offload.imports = !{!0, !1, !0}
!0 = !{!"0123456789abcdefliba.so"}
!1 = !{!"fffffffffffffffflibb.so"}
