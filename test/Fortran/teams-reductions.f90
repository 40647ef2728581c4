! A reduction across teams is made once, however many loops the teams run.
! REQUIRES: flang
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: env OFFLOAD_DUMP_IR=mended %{fc} -O2 %s -o app && %{run} ./app
! RUN: grep -h 'call.*teams_reduce' mended/fortran-device-*/000-input.ll | count 2
! RUN: env OFFLOAD_DUMP_IR=plain offload-fc -fopenmp -c %s -foffload-skip-mend=teams-reductions
! RUN: grep -h 'call.*teams_reduce' plain/fortran-device-*/000-input.ll | count 3
program teams_reductions
  implicit none
  integer :: a(4000), total, step, i

  total = 7
  !$omp target teams reduction(+: total) num_teams(8)
  do step = 1, 3
    !$omp distribute parallel do reduction(+: total)
    do i = 1, 4000
      total = total + i * step
    end do
  end do
  !$omp end target teams
  if (total /= 7 + 6 * 2000 * 4001) error stop 1

  total = 7
  !$omp target teams reduction(+: total) num_teams(8)
  !$omp distribute parallel do
  do i = 1, 4000
    a(i) = i
  end do
  !$omp distribute parallel do reduction(+: total)
  do i = 1, 4000
    total = total + i
  end do
  !$omp end target teams
  if (total /= 7 + sum(a)) error stop 2
end program
