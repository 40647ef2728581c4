; Arguments and results of types that SPIR-V lacks go by address. Others stay.
; RUN: offload-opt -passes=spirv-pass-in-memory,check-ir -S < %s | FileCheck %s

; CHECK-LABEL: define void @caller(
; CHECK: store <5 x i16> zeroinitializer, ptr [[ARGUMENT:%.*]],
; CHECK: call void @wide(ptr [[ARGUMENT]], <4 x i32> zeroinitializer, ptr [[RESULT:%.*]])
; CHECK-NEXT: load i128, ptr [[RESULT]]
define void @caller(ptr %out) {
  %result = call i128 @wide(<5 x i16> zeroinitializer, <4 x i32> zeroinitializer)
  store i128 %result, ptr %out
  ret void
}

; CHECK-LABEL: define void @wide(ptr %0, <4 x i32> %1, ptr %2)
; CHECK-NEXT: load <5 x i16>, ptr %0
; CHECK-NEXT: store i128 7, ptr %2
; CHECK-NEXT: ret void
define i128 @wide(<5 x i16> %odd, <4 x i32> %legal) {
  ret i128 7
}
