; RUN: offload-opt -passes=cpu-emit-plans -S %s | FileCheck %s --implicit-check-not=.plan
; The attributes of each entry become its KernelPlan. Other functions get none.

; CHECK: @zep_k_k.plan = constant [6 x i64] [i64 1, i64 16, i64 100, i64 200, i64 300, i64 1]
define void @zep_k_k.entry(ptr %group, i32 %x, i32 %y, i32 %z, ptr %args, ptr %storage, i64 %linear) #0 {
  ret void
}

define void @zep_f_helper() {
  ret void
}

attributes #0 = { "zep-cpu-schedule"="steps" "zep-subgroup-size"="16" "zep-cpu-local-bytes"="100"
                  "zep-cpu-storage-bytes"="200" "zep-cpu-frame-bytes"="300" "zep-cpu-unbounded"="1" }
