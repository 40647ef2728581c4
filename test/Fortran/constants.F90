! A region sees named constants that are arrays, a mapped common block, and the
! device's own copy of a mapped variable that another file declares for it.
! REQUIRES: flang
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: offload-fc -fopenmp -DMODULES -c %s -o modules.o
! RUN: offload-fc -fopenmp %s modules.o -o main && %{run} --check=CHECK ./main
! RUN: not offload-fc -fopenmp -foffload-skip-mend=constants -c %s 2>&1 \
! RUN:   | FileCheck %s --check-prefix=WITHOUT
! WITHOUT: using value defined outside the region
#ifdef MODULES
module tables
  integer, parameter :: primes(0:3) = [2, 3, 5, 7]
  integer :: level = 3
  !$omp declare target(level)
contains
  subroutine raise()
    !$omp declare target
    level = level + 1
  end subroutine
end module
#else
program main
  use tables
  implicit none
  real, parameter :: weights(2, 2) = reshape([0.5, 1.5, 2.5, 3.5], [2, 2])
  real :: y(2), offset, offsets(2)
  integer :: i, seen
  common /shared/ offset, offsets

  offset = 100
  offsets = [10, 20]
  !$omp target teams distribute parallel do map(/shared/)
  do i = 1, 2
    y(i) = weights(i, i) * primes(i) + offsets(i) + offset
  end do
  !$omp target map(from: seen) map(level)
  call raise()
  seen = level
  !$omp end target
  ! CHECK: 111.5 137.5 4
  print *, y, seen

  ! Each member of the block has its own storage on the device.
  !$omp target map(offset, offsets)
  offset = offset + offsets(2)
  !$omp end target
  ! CHECK: 120.
  print *, offset
end program
#endif
