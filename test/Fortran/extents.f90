! Arrays that are declared with the same variable share their extent, and others
! do not. The device's code shows that by the scalars that it uses.
! REQUIRES: flang
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: env OFFLOAD_DUMP_IR=mended offload-fc -fopenmp -c %s
! RUN: sh -c 'offload-opt -passes=fortran-device,sroa,adce -S mended/fortran-device-*/000-input.ll' \
! RUN:   | grep 'trunc i64' | count 2
! RUN: env OFFLOAD_DUMP_IR=plain offload-fc -fopenmp -c %s -foffload-skip-mend=extents
! RUN: sh -c 'offload-opt -passes=fortran-device,sroa,adce -S plain/fortran-device-*/000-input.ll' \
! RUN:   | grep 'trunc i64' | count 3
subroutine add(n, m, u, v, w)
  real :: u(n, 2), v(n, 2), w(m, 2)
  !$omp target
  u(1, 2) = v(1, 2) + w(1, 2)
  !$omp end target
end subroutine
