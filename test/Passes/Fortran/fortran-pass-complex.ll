; RUN: offload-opt -passes=fortran-pass-complex -S < %s | FileCheck %s

%pair = type { float, float }

; A derived type is no complex number.
; CHECK: declare %pair @derived(%pair)
declare %pair @derived(%pair)

; CHECK: declare void @cexpf(ptr sret({ float, float }), ptr byval({ float, float }))
declare { float, float } @cexpf({ float, float })

; CHECK: define void @f(ptr sret({ float, float }) %0, i32 %1, ptr byval({ float, float }) %2)
; CHECK: [[Z:%[0-9]+]] = load { float, float }, ptr %2
; CHECK-NEXT: store { float, float } [[Z]], ptr [[COPY:%[0-9]+]]
; CHECK-NEXT: call void @cexpf(ptr sret({ float, float }) [[RESULT:%[0-9]+]], ptr byval({ float, float }) [[COPY]])
; CHECK-NEXT: [[W:%[0-9]+]] = load { float, float }, ptr [[RESULT]]
; CHECK-NEXT: store { float, float } [[W]], ptr %0
; CHECK-NEXT: ret void
define { float, float } @f(i32 %n, { float, float } %z) {
  %w = call { float, float } @cexpf({ float, float } %z)
  ret { float, float } %w
}
