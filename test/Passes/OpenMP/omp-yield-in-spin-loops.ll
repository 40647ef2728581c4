; A loop yields if it may wait for another thread's store.
; RUN: offload-opt -passes=omp-yield-in-spin-loops -S < %s | FileCheck %s --implicit-check-not='call void @__omp_rt_yield'

; CHECK-LABEL: @only_polls(
; CHECK: and i32 {{.*}}, 1{{$}}
; CHECK: call void @__omp_rt_yield()
define void @only_polls(ptr %flag) {
  br label %loop
loop:
  %seen = load atomic i32, ptr %flag monotonic, align 4
  %wait = icmp eq i32 %seen, 0
  br i1 %wait, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @polls_and_works(
; CHECK: and i32 {{.*}}, 63{{$}}
; CHECK: call void @__omp_rt_yield()
define void @polls_and_works(ptr %flag, ptr %out) {
  br label %loop
loop:
  store i32 1, ptr %out
  %seen = load volatile i32, ptr %flag
  %wait = icmp eq i32 %seen, 0
  br i1 %wait, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @draws_tickets(
define void @draws_tickets(ptr %counter) {
  br label %loop
loop:
  %ticket = atomicrmw add ptr %counter, i32 1 monotonic
  %more = icmp ult i32 %ticket, 1000
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @retries_update(
define void @retries_update(ptr %word) {
entry:
  br label %loop
loop:
  %old = phi i32 [0, %entry], [%found, %loop]
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr %word, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue {i32, i1} %pair, 0
  %done = extractvalue {i32, i1} %pair, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}
