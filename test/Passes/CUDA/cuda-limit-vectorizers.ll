; The line with VALUE is repeated, so that one block merges 512 or 513 values.
; DEFINE: %{repeat} = awk '/^  %%VALUE/ { while (++I <= N) { L = $0; sub(/VALUE/, "v" I, L); print L }; next } 1'
; DEFINE: %{limit} = offload-opt -passes=cuda-limit-vectorizers -S
; RUN: %{repeat} N=512 %s | %{limit} | FileCheck %s --check-prefix=FEW
; RUN: %{repeat} N=513 %s | %{limit} | FileCheck %s --check-prefix=MANY

target triple = "nvptx64-nvidia-cuda"

; FEW: define void @merge(i1 %c) {
; MANY: define void @merge(i1 %c) #0 {
; MANY: attributes #0 = { noimplicitfloat }
define void @merge(i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %VALUE = phi i32 [ 0, %entry ], [ 1, %other ]
  ret void
}
