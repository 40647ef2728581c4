; Only what is undefined comes from the library, with what that needs in turn.
; The program's own definitions win, apart from libstdc++'s inline throwers.
; RUN: offload-opt -passes=omp-link-library -S < %s > %t
; RUN: FileCheck %s --implicit-check-not=@strcmp --implicit-check-not='ret i32 7' < %t

target triple = "spirv64-intel"

; CHECK-DAG: define {{.*}} @malloc({{.*}} [[MARKED:#[0-9]+]]
; CHECK-DAG: define {{.*}} @strdup(
; CHECK-DAG: ret i32 8
; CHECK-DAG: attributes [[MARKED]] = {{.*}} "omp.runtime"
declare ptr @strdup(ptr)

; The texts of errors are the host's.
; CHECK-DAG: @__omp_error_texts = internal {{.*}} c"Success\00Operation not permitted\00
declare ptr @strerror(i32)

; A variable does not become the library's function of the same name.
; CHECK-DAG: @index = external addrspace(1) global i32
@index = external addrspace(1) global i32

define i32 @abs(i32 %x) {
  ret i32 8
}

define linkonce_odr i32 @_ZSt27__throw_bad_optional_accessv() {
  ret i32 7
}
