! Sections map and update the elements that they name, whatever kind of array
! they are of.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && %{run} --check=CHECK %t
! RUN: not --crash %t gaps 2>&1 | FileCheck %s --check-prefix=GAPS
! RUN: offload-fc -fopenmp -foffload-skip-mend=sections %s -o %t.without
! RUN: not %t.without 2>&1 | FileCheck %s --check-prefix=WITHOUT
! WITHOUT: wrong: scalar subscripts
program main
  implicit none
  type shape
    integer :: id = 0
  end type
  type, extends(shape) :: square
    real :: side = 2
  end type
  type field
    integer :: fixed(4, 3)
    integer, allocatable :: cells(:, :)
  end type
  integer, allocatable, target :: a(:, :, :), expected(:, :, :)
  integer, pointer :: p(:, :)
  integer :: fixed(6, 5), i
  character(3) :: words(4, 2)
  character(:), allocatable :: text
  class(shape), allocatable :: shapes(:)
  type(field) :: f

  allocate(a(0:5, 5, 4))
  call reset()
  !$omp target map(a(2:4, 2, 3))
  a(2:4, 2, 3) = -a(2:4, 2, 3)
  !$omp end target
  expected(2:4, 2, 3) = -expected(2:4, 2, 3)
  call check('scalar subscripts')

  call explicit_shape(a, 5)
  expected(1:2, 3, 2) = 7
  call check('explicit shape')

  ! An update moves nothing but its section.
  !$omp target data map(alloc: a)
  call fill(-1)
  !$omp target update to(a(1:3, 2:4, 2:3), a(5, :, 1))
  expected = -1
  expected(1:3, 2:4, 2:3) = a(1:3, 2:4, 2:3)
  expected(5, :, 1) = a(5, :, 1)
  !$omp target update from(a)
  call check('update to')
  call fill(-2)
  p => a(5:0:-2, 1:5:2, 4)
  i = 0
  !$omp target update from(a(:, 2:3, :), a(1:2, 1:i, 1), p)
  expected(:, 2:3, :) = -2
  expected(5:0:-2, 1:5:2, 4) = -2
  call check('update from')
  !$omp end target data

  ! The arguments are not contiguous.
  call negate(a(1:4, 2:5:2, 1))
  call negate(a(4:1:-1, 3, 4:2:-1))
  expected(1:4, 2:5:2, 1) = -expected(1:4, 2:5:2, 1)
  expected(1:4, 3, 2:4) = -expected(1:4, 3, 2:4)
  call check('assumed shape')

  fixed = 1
  f%fixed = 1
  allocate(f%cells(4, 3), source=1)
  !$omp target data map(to: fixed, f, f%cells)
  !$omp target
  fixed = 2
  f%fixed = 2
  f%cells(:, :) = 2
  !$omp end target
  !$omp target update from(fixed(2, 2:4), f%fixed(2:3, 2:3), f%cells(4, :))
  !$omp end target data
  ! CHECK: 111111121111121111121111111111 111112211221 111211121112
  print '(30i1, 2(1x, 12i1))', fixed, f%fixed, f%cells

  words = 'abc'
  text = 'of a deferred length'
  allocate(square :: shapes(3))
  !$omp target map(words(2:3, 2))
  words(2:3, 2) = 'xyz'
  text(15:) = 'LENGTH'
  shapes(3)%id = 3
  !$omp end target
  ! CHECK-NEXT: abcabcabcabcabcxyzxyzabc of a deferred LENGTH 0 0 3
  print *, words, ' ', text, shapes%id

  if (command_argument_count() > 0) then
    ! GAPS: sections.f90:[[@LINE+1]]): map(from:) has an array or section that is not contiguous
    !$omp target map(from: fixed(1:2, 1:2))
    fixed(1:2, 1:2) = 0
    !$omp end target
  end if
contains
  subroutine reset()
    a(:, :, :) = reshape([(i, i = 1, size(a))], ubound(a) - lbound(a) + 1)
    expected = a
  end subroutine

  subroutine check(what)
    character(*) :: what
    if (any(a /= expected)) error stop 'wrong: ' // what
    call reset()
  end subroutine

  subroutine fill(value)
    integer :: value
    !$omp target
    a(:, :, :) = value
    !$omp end target
  end subroutine

  subroutine explicit_shape(b, n)
    integer :: n, b(0:5, n, *)
    !$omp target map(from: b(1:2, 3, 2))
    b(1:2, 3, 2) = 7
    !$omp end target
  end subroutine

  subroutine negate(b)
    integer :: b(:, :)
    !$omp target
    b = -b
    !$omp end target
  end subroutine
end program
