; RUN: offload-opt -passes=fortran-order-map-names -S < %s | FileCheck %s

; CHECK: @.offload_mapnames = private constant [2 x ptr] [ptr [[NEW:@[0-9]+]], ptr null]
; CHECK: [[NEW]] = {{.*}} c";x(1:n);a;b.f90;3;9;;\00"
@name = private constant [22 x i8] c";a;b.f90;x(1:n);3;9;;\00"
@.offload_mapnames = private constant [2 x ptr] [ptr @name, ptr null]
