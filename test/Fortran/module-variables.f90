! A region uses the device's copy of a `declare target` variable of a module in
! another file.
! RUN: rm -rf %t && mkdir -p %t/modules %t/checked && cd %t
! RUN: offload-fc -fopenmp -c %S/Inputs/settings.f90 -Jmodules
! RUN: offload-fc -fopenmp %s settings.o -Imodules -o main && %{run} --check=CHECK ./main
! RUN: offload-fc -fopenmp %s settings.o -Imodules -o without -foffload-skip-mend=device-variables
! RUN: not ./without 2>&1 | FileCheck %s --check-prefix=WITHOUT
!
! A check of the syntax writes the same module files, and flang itself reads them.
! RUN: offload-fc -fopenmp -fsyntax-only %S/Inputs/settings.f90 -Jchecked
! RUN: diff -r modules checked
! RUN: flang-22 -fsyntax-only %s -Imodules
! REQUIRES: flang
program main
  use everything, depth => level, copied => kept
  implicit none
  integer :: seen(6)
  depth = 9
  !$omp target map(from: seen)
  seen = depth
  !$omp end target
  ! WITHOUT: a copy of the host's value
  if (seen(1) /= 3) error stop "a copy of the host's value"

  plain = 2
  first = 0
  !$omp target update to(first)
  !$omp target map(from: seen) firstprivate(copied)
  call advance()
  seen = [depth, bound, second, linked, plain, copied]
  depth = 2 * depth
  plain = 0
  first = 1
  !$omp end target
  ! CHECK: 4 11 20 6 2 7
  print *, seen
  ! CHECK-NEXT: 9 6 2 21
  seen(1) = read_second()
  print *, depth, linked, plain, seen(1)
  !$omp target update from(depth)
  if (depth /= 8) error stop
end program
