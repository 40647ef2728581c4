! `do concurrent` offloads under ifx's flag, which stands for flang's. Messages
! name the variables that no clause lists, and the data of allocatables.
! REQUIRES: flang
! RUN: offload-fc -qopenmp -fopenmp-target-do-concurrent %s -o %t
! RUN: offload-run --summary -- %t 2>&1 | FileCheck %s
! RUN: offload-fc -fopenmp -fdo-concurrent-to-openmp=device -foffload-skip-mend=map-names \
! RUN:   -S %s -o - | grep '";unknown;.*concurrent.f90'
program concurrent
  implicit none
  real, allocatable :: heights(:, :)
  real :: weights(40)
  integer :: i, j

  allocate (heights(40, 30), source=1.0)
  weights = 2
  ! CHECK: Kernel
  ! CHECK-NEXT: __omp_offloading_{{.*}}concurrent.f90:[[#@LINE + 4]]:
  ! CHECK: Variable copied out
  ! CHECK-NEXT: KiB heights at {{.*}}concurrent.f90:[[#@LINE + 2]]:
  ! CHECK-NEXT: 160 B weights at
  do concurrent (j = 1:30, i = 1:40)
    heights(i, j) = heights(i, j) + 3 * weights(i)
  end do
  if (any(heights /= 7)) error stop 1
end program
