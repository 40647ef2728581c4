; The installed runtime is linked and marked. The program's own definitions win.
; RUN: offload-opt -passes=omp-link-runtime -S < %s | FileCheck %s
; RUN: not offload-opt -passes='omp-link-runtime<%s>' -S %s 2>&1 | FileCheck %s --check-prefix=TEXT
; TEXT: error: '{{.*}}.ll' is not LLVM bitcode

target triple = "spirv64-intel"

; CHECK: define {{.*}} @omp_get_level()
; CHECK-NEXT: ret i32 7
define i32 @omp_get_level() {
  ret i32 7
}

; CHECK: define {{.*}} @omp_get_team_num({{.*}} [[MARKED:#[0-9]+]]
; CHECK: attributes [[MARKED]] = {{.*}} "omp.runtime"
