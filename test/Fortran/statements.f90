! PRINT, WRITE and STOP on the device give the host's text and exit status.
! Intel's compiler would take too long over this kernel, so it runs on the CPU.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && offload-run --driver cpu -- %t > %t.device
! RUN: env OMP_TARGET_OFFLOAD=disabled %t | diff - %t.device
! RUN: FileCheck %s --strict-whitespace < %t.device
! RUN: sh -c '%t 1 2>&1; echo status $?' | FileCheck %s --check-prefix=CODE
! RUN: sh -c '%t 1 2 2>&1; echo status $?' | FileCheck %s --check-prefix=TEXT
! RUN: sh -c '%t 1 2 3 2>&1; echo status $?' | FileCheck %s --check-prefix=QUIET
! RUN: sh -c '%t 1 2 3 4 2>&1; echo status $?' | FileCheck %s --check-prefix=FAULT
program main
  implicit none
  integer :: i, ending, numbers(40)
  real :: x
  character(12) :: layout = '(a, f8.3)'

  numbers = [(i * 1000, i = 1, 40)]
  x = 1.5
  ending = command_argument_count()
  ! CHECK: {{^}} before
  print *, 'before'
  !$omp target
  ! CHECK-NEXT: {{^}} k is 3 1.5 T (1.5,-2.) 7 9000000000
  print *, 'k is', 3, x, x > 1, cmplx(x, -2), 7_1, 9000000000_8
  print *, numbers
  ! CHECK: {{^}} 0042  1.50E+00  1.500    FF T|ab
  write (*, '(1x, i4.4, es10.2, g11.4, z2, l2, "|", a2)') 42, x, x, 255, .true., 'abc'
  ! CHECK-NEXT: {{^}}x =   1,500 and more
  write (6, layout, advance='no', decimal='comma') 'x =', x
  write (6, 10) 'more'
10 format (' and ', a)
  flush (6)
  print '(*(i6, :, ","))', (numbers(i), i = 1, 7, 3)
  !$omp end target
  ! CHECK: {{^}} after
  print *, 'after'

  ! Each thread's line stays whole.
  ! CHECK-COUNT-8: {{^}} one line 1 2 3{{$}}
  !$omp target teams distribute parallel do
  do i = 1, 8
    print *, 'one line', 1, 2, 3
    ! CODE: Fortran ERROR STOP: code 7
    ! CODE: status 7
    if (ending == 1) error stop 7
    ! TEXT: Fortran STOP: enough
    ! TEXT: status 0
    if (ending == 2 .and. i == 5) stop 'enough'
    ! QUIET-NOT: STOP
    ! QUIET: status 3
    if (ending == 3) stop 3, quiet=.true.
    ! FAULT: statements.f90:[[@LINE+2]]: MODULO with P==0
    ! FAULT: status 1
    if (ending == 4) x = modulo(x, real(ending - 4))
  end do
end program
