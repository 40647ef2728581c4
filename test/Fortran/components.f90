! A region gets the components that it uses, at any depth.
! RUN: offload-fc -fopenmp %s -o %t && %{run} --check=CHECK %t
! RUN: offload-fc -fopenmp %s -o %t.without -foffload-skip-mend=components
! RUN: not %t.without
! RUN: not %t partly 2>&1 | FileCheck %s --check-prefix=PARTLY
! REQUIRES: flang
module grids
  implicit none
  type :: patch
    integer :: id
    integer, allocatable :: cells(:), unset(:, :), weight
  end type
  type :: grid
    integer :: before
    type(patch), allocatable :: blocks(:)
    type(patch) :: edges(2), centre
    integer :: after
  end type
  type :: node
    integer :: id
    type(node), allocatable :: next
  end type
contains
  integer function total(g)
    !$omp declare target
    type(grid) :: g
    total = g%blocks(3)%weight + g%edges(2)%cells(1) + g%after
  end function

  subroutine arguments(self, list)
    class(grid) :: self
    type(patch) :: list(:)
    !$omp target
    self%blocks(1)%cells(1) = self%before + list(2)%cells(1)
    !$omp end target
  end subroutine
end module

program main
  use grids
  implicit none
  type(grid) :: g
  type(node) :: head
  integer :: i, n
  g%before = 3
  g%after = 40
  allocate(g%blocks(3))
  do i = 1, 3
    g%blocks(i)%cells = [i, i]
    g%blocks(i)%weight = 10 * i
  end do
  g%edges(2)%cells = [500]
  g%centre%cells = [6]
  g%centre%id = 7

  ! PARTLY: 'g' {{.*}} map the larger one first
  if (command_argument_count() > 0) then
    !$omp target enter data map(to: g%blocks)
  end if

  !$omp target teams distribute parallel do
  do i = 1, g%before
    if (.not. allocated(g%blocks(i)%unset)) g%blocks(i)%cells(2) = g%blocks(i)%weight
    if (i == 1) g%after = g%after + g%edges(2)%cells(1) + g%centre%cells(1) + g%centre%id
  end do
  ! CHECK: 10 20 30 553
  print *, (g%blocks(i)%cells(2), i = 1, 3), g%after
  if (g%after /= 553) error stop

  ! The components follow the clause, and a called procedure gets all of them.
  !$omp target map(to: g%blocks) map(from: n)
  g%blocks(1)%cells(1) = 0
  n = total(g)
  !$omp end target
  ! CHECK-NEXT: 1083 1
  print *, n, g%blocks(1)%cells(1)

  call arguments(g, g%edges)
  ! CHECK-NEXT: 503
  print *, g%blocks(1)%cells(1)

  ! A component that is on the device stays there, and one that is allocated
  ! later gets its bounds.
  !$omp target enter data map(to: g%blocks)
  !$omp target enter data map(to: g%blocks(2)%cells)
  allocate(g%blocks(2)%unset(2, 4:6), source=1)
  !$omp target
  g%blocks(2)%cells(1) = sum(g%blocks(2)%unset) + lbound(g%blocks(2)%unset, 2)
  !$omp end target
  n = g%blocks(2)%cells(1)
  !$omp target exit data map(from: g%blocks(2)%cells)
  ! CHECK-NEXT: 2 10
  print *, n, g%blocks(2)%cells(1)

  head%next = node(2)
  head%next%next = node(3)
  !$omp target
  head%id = head%next%next%id
  !$omp end target
  ! CHECK-NEXT: 3
  print *, head%id
end program
