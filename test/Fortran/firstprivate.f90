! A firstprivate variable starts with the host's value, even if it is on the device.
! RUN: offload-fc -fopenmp %s -o %t && %{run} --check=CHECK %t
! RUN: offload-fc -fopenmp %s -o %t.without -foffload-skip-mend=firstprivate
! RUN: %t.without | FileCheck %s --check-prefix=WITHOUT
! REQUIRES: flang
program main
  implicit none
  type :: point
    integer :: x, y
  end type
  type :: bag
    integer, allocatable :: items(:)
    integer :: preset = 8
  end type
  integer :: fixed(0:2), matrix(2, 3), seen(7), table(2) = 1
  !$omp declare target(table)
  integer, allocatable :: grown(:), unset(:)
  type(point) :: p
  type(bag) :: b
  allocate(grown(5:6), b%items(2))
  call set(1)
  call enter()
  call set(2)
  !$omp target firstprivate(fixed, grown, unset, p, b, table) map(from: seen)
  seen = [fixed(0), grown(6), p%y, b%items(2), table(2), lbound(grown), &
          merge(1, 0, allocated(unset))]
  fixed = 9
  grown = 9
  !$omp end target
  ! CHECK: 2 2 2 2 2 5 0
  ! WITHOUT: 1 1 1
  print *, seen
  ! CHECK-NEXT: 6
  call strided(matrix(2, :))
  ! The variables on the device and on the host keep their values.
  !$omp target map(from: seen)
  seen(1:2) = [fixed(0), grown(5)]
  !$omp end target
  ! CHECK-NEXT: 1 1 2 2
  print *, seen(1:2), fixed(0), grown(5)

  ! A private variable has its default value, and the original's allocations.
  !$omp target private(b) map(from: seen)
  seen(1:2) = [b%preset, size(b%items)]
  !$omp end target
  ! CHECK-NEXT: 8 2
  print *, seen(1:2)
contains
  subroutine enter()
    !$omp target enter data map(to: fixed, matrix, grown, p, b)
  end subroutine

  subroutine set(n)
    integer :: n
    fixed = n
    matrix = n
    grown(:) = n
    table = n
    p = point(n, n)
    b%items(:) = n
  end subroutine

  subroutine strided(row)
    integer :: row(:), total
    !$omp target firstprivate(row) map(from: total) nowait
    total = sum(row)
    !$omp end target
    !$omp taskwait
    print *, total
  end subroutine
end program
