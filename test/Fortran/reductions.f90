! Reductions of every type, and of arrays of every kind.
! Intel's compiler would take too long over these kernels, so they run on the CPU.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && offload-run --strict --driver cpu -- %t | FileCheck %s
! RUN: offload-fc -fopenmp -foffload-skip-mend=array-reductions %s -o %t.without
! RUN: sh -c "! %t.without"
program main
  implicit none
  integer :: counts(0:3), grid(2, 3), large(200), total, bits, i, j
  integer, allocatable :: bins(:), scalar
  integer(1) :: small
  integer(8) :: wide
  real :: highest(2), automatic(3)
  complex :: z
  logical :: odd
  logical(1) :: flags(3)

  counts = 1; grid = 0; large = 0; highest = -1; total = 0; flags = .false.
  !$omp target teams distribute parallel do num_teams(3) thread_limit(20) &
  !$omp   reduction(+: counts, total, grid, large) reduction(max: highest) reduction(.or.: flags)
  do i = 0, 399
    counts(mod(i, 4)) = counts(mod(i, 4)) + 1
    grid(2, mod(i, 3) + 1) = grid(2, mod(i, 3) + 1) + 1
    large(mod(i, 200) + 1) = large(mod(i, 200) + 1) + i
    highest = max(highest, [real(i), real(-i)])
    flags(2) = flags(2) .or. i == 77
    total = total + 1
  end do
  ! CHECK: 101 101 101 101 0 134 0 133 0 133 200 598 399. 0. F T F 400
  print *, counts, grid, large(1), large(200), highest, flags, total
  if (any(counts /= 101)) error stop

  allocate(bins(-1:1), source=5)
  scalar = 1
  automatic = 0
  !$omp target teams distribute parallel do num_teams(3) thread_limit(20) &
  !$omp   reduction(+: bins, total)
  do i = 1, 300
    bins(mod(i, 3) - 1) = bins(mod(i, 3) - 1) + 1
    total = total + 1
  end do
  call in_one_team(automatic, 3)
  ! CHECK-NEXT: 105 105 105 700 50. 100. 150.
  print *, bins, total, automatic

  small = 1; wide = 1; bits = 0; z = (1, 0); odd = .false.
  !$omp target teams distribute reduction(+: small, scalar) reduction(*: wide, z) &
  !$omp   reduction(ieor: bits) reduction(.neqv.: odd) num_teams(4)
  do j = 1, 35
    small = small + 1_1
    scalar = scalar + 2
    wide = wide * 2
    z = z * (0, 1)
    bits = ieor(bits, j)
    odd = odd .neqv. .true.
  end do
  ! CHECK-NEXT: 36 71 34359738368 ({{-?}}0.,-1.) 0 T
  print *, small, scalar, wide, z, bits, odd
contains
  subroutine in_one_team(sums, n)
    integer :: n, i
    real :: sums(n)
    !$omp target parallel do reduction(+: sums) num_threads(8)
    do i = 1, 50
      sums = sums + [1, 2, 3]
    end do
  end subroutine
end program
