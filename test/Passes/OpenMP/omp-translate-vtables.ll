; Table pointers are translated, but only in a program that maps a class with a table.
; RUN: offload-opt -passes=omp-translate-vtables -S < %s | FileCheck %s
; RUN: grep -v '^@__omp_vtable' %s | offload-opt -passes=omp-translate-vtables -S | not grep call

@__omp_vtable._ZTV1A = constant ptr null
declare ptr @__omp_translate_table_pointer(ptr)

; CHECK: [[OWN:%.*]] = call ptr @__omp_translate_table_pointer(ptr %table)
; CHECK-NEXT: %slot = load ptr, ptr [[OWN]]
; CHECK-NEXT: ret ptr %slot
define ptr @f(ptr %object) {
  %table = load ptr, ptr %object, !offload.table_pointer !{}
  %slot = load ptr, ptr %table
  ret ptr %slot
}
