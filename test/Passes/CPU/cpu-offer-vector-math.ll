; RUN: offload-opt -passes='function(cpu-offer-vector-math,loop-vectorize)' -S %s | FileCheck %s
; Calls in a loop vectorise, up to the processor's width. logf goes through the double
; function, as libmvec's own is not accurate enough.

target triple = "x86_64-linux-gnu"

; CHECK-LABEL: @accurate(
; CHECK:         call float @logf(float %start)
; CHECK:         call <8 x float> @_ZGVdN8v_sinf(
; CHECK:         call <8 x float> @_ZGVdN8vv_powf(
define void @accurate(ptr %data, float %start) "target-features"="+avx2" {
entry:
  %outside = call float @logf(float %start)
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %data, i64 %i
  %x = load float, ptr %at
  %sin = call float @llvm.sin.f32(float %x)
  %pow = call float @powf(float %sin, float %outside)
  store float %pow, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @widened(
; CHECK:         call <4 x double> @_ZGVdN4v_log(
define void @widened(ptr %data) "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %data, i64 %i
  %x = load float, ptr %at
  %log = call float @logf(float %x)
  store float %log, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NOT: _ZGVe
declare float @logf(float) memory(none) nounwind willreturn
declare float @powf(float, float) memory(none) nounwind willreturn
