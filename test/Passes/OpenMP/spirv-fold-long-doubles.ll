; Long doubles that follow from constants go, and others stay.
; RUN: offload-opt -passes=spirv-fold-long-doubles -S < %s | FileCheck %s

declare x86_fp80 @logl(x86_fp80)
declare x86_fp80 @llvm.log.f80(x86_fp80)
declare void @draw(double)

; The loop runs log(4) / log(2) times, and multiplies by a little more than 4.
; CHECK-LABEL: @canonical(
; CHECK-NOT: x86_fp80
; CHECK: call void @draw(double 1.0
; CHECK-NEXT: call void @draw(double 4.0
; CHECK-NEXT: ret double 1.6{{0*}}e+01
define double @canonical() {
entry:
  %top = call x86_fp80 @logl(x86_fp80 0xK40018000000000000000)
  %bottom = call x86_fp80 @llvm.log.f80(x86_fp80 0xK40008000000000000000)
  %ratio = fdiv x86_fp80 %top, %bottom
  %count = fptoui x86_fp80 %ratio to i32
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %scale = phi double [ 1.0, %entry ], [ %next, %loop ]
  call void @draw(double %scale)
  %wide = fpext double %scale to x86_fp80
  %product = fmul x86_fp80 %wide, 0xK40018000000000000001
  %next = fptrunc x86_fp80 %product to double
  %fewer = sub i32 %left, 1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %end, label %loop
end:
  ret double %next
}

; The constant is a little above 1, so 1 is below it.
; CHECK-LABEL: @below(
; CHECK-NEXT: fcmp olt double %x, 0x3FF0000000000001
define i1 @below(double %x) {
  %wide = fpext double %x to x86_fp80
  %is = fcmp olt x86_fp80 %wide, 0xK3FFF8000000000000001
  ret i1 %is
}

; CHECK-LABEL: @mixed(
; CHECK-NEXT: fpext float %x to double
; CHECK-NEXT: fcmp {{.*}} double
define i1 @mixed(float %x, double %y) {
  %left = fpext float %x to x86_fp80
  %right = fpext double %y to x86_fp80
  %is = fcmp olt x86_fp80 %left, %right
  ret i1 %is
}

; CHECK-LABEL: @unknown(
; CHECK-NEXT: call x86_fp80 @logl(x86_fp80 %x)
define x86_fp80 @unknown(x86_fp80 %x) {
  %log = call x86_fp80 @logl(x86_fp80 %x)
  ret x86_fp80 %log
}
