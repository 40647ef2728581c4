; offload-opt runs LLVM's passes, with module and function passes in any order.
; RUN: offload-opt -passes='sroa, globaldce,function(instcombine)' -S %s | FileCheck %s
; CHECK-NOT: @unused
; CHECK: define i32 @twice(i32 %x)
; CHECK-NEXT: shl i32 %x, 1

; It writes and reads bitcode, and takes opt's options for debugging.
; RUN: offload-opt %s -o %t.bc
; RUN: offload-opt -passes=sroa -print-after=sroa -disable-output < %t.bc 2>&1 \
; RUN:   | FileCheck %s --check-prefix=PRINT
; PRINT: IR Dump After SROAPass on twice

; RUN: offload-opt --print-passes | FileCheck %s --check-prefix=LIST
; LIST: check-ir<> {{ *}}Refuses invalid IR
; LIST: LLVM's passes
; LIST: globaldce

; RUN: not offload-opt -passes=sroa,nothing -S %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: offload-opt: error: unknown pass name 'nothing'
; RUN: not offload-opt -S %t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING: offload-opt: error: {{.*}}.missing: {{.*}}No such file
; RUN: sed 's/add i32 %%a, %%a/add i32 %%sum, 1/' %s | not offload-opt -S 2>&1 \
; RUN:   | FileCheck %s --check-prefix=INVALID
; INVALID: error: the device code is not valid LLVM IR as it is read: Only PHI nodes

; OFFLOAD_DUMP_IR writes the input, and the result of each pass that changes it.
; Each run has a folder of its own.
; RUN: rm -rf %t.dir
; RUN: env OFFLOAD_DUMP_IR=%t.dir/100% offload-opt -passes=sroa,dce,globaldce,instcombine -S %s -o %t.ll
; RUN: env OFFLOAD_DUMP_IR=%t.dir/100% offload-opt -S %s -o /dev/null
; RUN: ls %t.dir/100% | count 2
; RUN: sh -c 'cd %t.dir/*; ls $(dirname */001-*)' | FileCheck %s --check-prefix=FILES
; FILES: 000-input.ll
; FILES-NEXT: 001-sroa.ll
; FILES-NEXT: 002-globaldce.ll
; FILES-NEXT: 003-instcombine.ll
; FILES-NOT: .ll

; The first line of a dump is the command that goes on from there.
; RUN: sh -c 'cd $(dirname %t.dir/*/*/001-*) && head -1 001-sroa.ll | cut -d: -f2- | sh' | FileCheck %s

; RUN: not env OFFLOAD_DUMP_IR=%t.bc/below offload-opt -S %s 2>&1 | FileCheck %s --check-prefix=FOLDER
; FOLDER: error: cannot write the IR to OFFLOAD_DUMP_IR='{{.*}}/below': Not a directory

define internal void @unused() {
  ret void
}

define i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %a = load i32, ptr %slot
  %sum = add i32 %a, %a
  ret i32 %sum
}
