; RUN: offload-opt -passes=mark-address-slots -S %s | FileCheck %s
; RUN: offload-opt -passes='mark-address-slots,function(gvn)' -S %s | FileCheck %s --check-prefix=READ
; A slot becomes a constant, so it is read once. Its initial value is not believed.

; CHECK: @zep_g___offload_address_7 = externally_initialized constant ptr null
@zep_g___offload_address_7 = global ptr null
; CHECK: @zep_g_other = global ptr null
@zep_g_other = global ptr null

; READ:      [[ADDRESS:%.*]] = load ptr, ptr @zep_g___offload_address_7
; READ-NEXT: store ptr %value, ptr [[ADDRESS]]
; READ-NEXT: ret ptr [[ADDRESS]]
define ptr @user(ptr %value) {
  %first = load ptr, ptr @zep_g___offload_address_7
  store ptr %value, ptr %first
  %second = load ptr, ptr @zep_g___offload_address_7
  ret ptr %second
}
