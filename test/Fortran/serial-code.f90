! One thread runs the statements around a parallel loop, and a `do concurrent`
! delivers the scalars that it sets.
! REQUIRES: flang
! RUN: offload-fc -fopenmp -fdo-concurrent-to-openmp=device %s -o %t && %{run} --check=CHECK %t
! RUN: not offload-fc -fopenmp -c %s -o %t.o -foffload-skip-mend=serial-code
! RUN: offload-fc -fopenmp -fdo-concurrent-to-openmp=device %s -o %t.without \
! RUN:   -foffload-skip-mend=do-concurrent
! RUN: %t.without | FileCheck %s --check-prefix=WITHOUT
program main
  implicit none
  integer :: a(64), i, calls, total
  logical :: found

  calls = 0
  !$omp target map(a, calls)
  !$omp atomic
  calls = calls + 1
  !$omp parallel do
  do i = 1, 64
    a(i) = i
  end do
  !$omp end target

  !$omp target map(a, calls)
  call bump(calls)
  !$omp parallel do num_threads(8)
  do i = 1, 64
    a(i) = a(i) + calls
  end do
  call bump(calls)
  !$omp end target

  !$omp target teams num_teams(1) thread_limit(8) map(a, calls)
  call bump(calls)
  !$omp distribute parallel do
  do i = 1, 64
    a(i) = a(i) + calls
  end do
  !$omp end target teams
  ! CHECK: calls 4 7 70
  print *, 'calls', calls, a(1), a(64)

  total = 1
  found = .false.
  do concurrent (i = 1:10) reduce(+: total)
    total = total + i
  end do
  do concurrent (i = 1:10)
    if (i == 7) found = .true.
  end do
  ! CHECK: concurrent 56 T
  ! WITHOUT: concurrent 1 F
  print *, 'concurrent', total, found
contains
  subroutine bump(counter)
    integer :: counter
    !$omp atomic
    counter = counter + 1
  end subroutine
end program
