! The variables of a `loop` construct are lastprivate.
! RUN: offload-fc -fopenmp -w %s -o %t && %{run} --check=CHECK %t
! RUN: offload-fc -fopenmp -w %s -o %t.without -foffload-skip-mend=loop-variables
! RUN: %t.without | FileCheck %s --check-prefix=WITHOUT
! REQUIRES: flang
program main
  implicit none
  integer :: a(10, 10), seen(3), i = 0, n = 10
  integer(8) :: j = 0
  !$omp target map(from: seen)
  !$omp loop
  do i = 1, n
    a(i, 1) = i
  end do
  seen(1) = i
  !$omp parallel
  !$omp loop
  do i = 9, 2, -3
    a(i, 1) = i
  end do
  !$omp end parallel
  seen(2) = i + 100
  !$omp loop private(i)
  do i = 1, n
    a(i, 1) = i
  end do
  seen(3) = i
  !$omp end target
  ! CHECK: 11 100 0
  ! WITHOUT: 0 100 0
  print *, seen

  call nest(.true.)
  ! CHECK-NEXT: 13 11
  call nest(.false.)
  ! CHECK-NEXT: 13 11

  !$omp parallel
  !$omp loop
  do i = 1, 5
    a(i, 1) = i
  end do
  !$omp end parallel
  ! CHECK-NEXT: host 6
  print *, 'host', i
contains
  subroutine nest(offload)
    logical :: offload
    i = 0
    j = 0
    !$omp target teams loop collapse(2) map(i, j) if(target: offload)
    do j = 1, n
      do i = 1, n, 4
        a(i, j) = i
      end do
    end do
    print *, i, j
  end subroutine
end program
