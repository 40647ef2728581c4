! A loop follows its clauses, all of which flang drops on a device.
! REQUIRES: flang
! RUN: %{fc} -O2 %s -o %t && %{run} %t
! RUN: %t large | grep -x 4294967296
! RUN: offload-fc -fopenmp -foffload-skip-mend=loop-clauses -foffload-skip-mend=wide-nests \
! RUN:   %s -o %t.plain
! RUN: not %t.plain 2>&1 | grep 'ERROR STOP: code 1'
! RUN: %t.plain large | not grep 4294967296
program schedules
  use omp_lib
  implicit none
  integer, parameter :: n = 96
  integer :: team(n), thread(n), order(n), i, j, chunk, next
  integer(8) :: total

  ! Only the CPU back end runs this, whose compiler needs no loop for it.
  if (command_argument_count() > 0) then
    total = 0
    next = 65536
    !$omp target teams distribute parallel do collapse(2) reduction(+: total)
    do j = 1, next
      do i = 1, next
        total = total + 1
      end do
    end do
    print '(i0)', total
    stop
  end if

  chunk = 5
  !$omp target teams distribute parallel do num_teams(3) num_threads(4) &
  !$omp dist_schedule(static, 2 * chunk) schedule(static, 2)
  do i = 1, n
    team(i) = omp_get_team_num()
    thread(i) = omp_get_thread_num()
  end do
  if (any(team /= [(mod(i / 10, 3), i = 0, n - 1)])) error stop 1
  if (any(thread /= [(mod(mod(i, 10) / 2, 4), i = 0, n - 1)])) error stop 2

  !$omp target teams distribute num_teams(3) dist_schedule(static, chunk)
  do i = 1, n
    team(i) = omp_get_team_num()
  end do
  if (any(team /= [(mod(i / 5, 3), i = 0, n - 1)])) error stop 3

  !$omp target teams distribute parallel do num_teams(3) num_threads(4) &
  !$omp dist_schedule(static) schedule(static)
  do i = 1, n
    thread(i) = 4 * omp_get_team_num() + omp_get_thread_num()
  end do
  if (any(thread /= [(i / 8, i = 0, n - 1)])) error stop 4

  next = 0
  thread = 0
  !$omp target parallel num_threads(4) map(tofrom: next)
  !$omp do schedule(guided)
  do i = 1, n
    thread(i) = thread(i) + i
  end do
  !$omp end do nowait
  !$omp do ordered schedule(dynamic, 3)
  do i = 1, n
    !$omp ordered
    next = next + 1
    order(next) = i
    !$omp end ordered
  end do
  !$omp end target parallel
  if (any(thread /= [(i, i = 1, n)]) .or. any(order /= thread)) error stop 5
end program
