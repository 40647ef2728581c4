! What a device cannot do is refused with its file and line.
! REQUIRES: flang
! RUN: not offload-fc -fopenmp -DLINK %s -o %t 2>&1 \
! RUN:   | FileCheck %s --check-prefix=LINK --implicit-check-not=_Fortran
! RUN: not offload-fc -fopenmp -DOPEN_STRIDE -c %s -o %t 2>&1 | FileCheck %s --check-prefix=OPEN
! RUN: offload-fc -fopenmp -DOPEN_STRIDE -foffload-skip-mend=strides -c %s -o %t
! RUN: not offload-fc -fopenmp -DSTRIDE -c %s -o %t 2>&1 | FileCheck %s --check-prefix=STRIDE
! RUN: not offload-fc -fopenmp -DADDRESS -c %s -o %t 2>&1 | FileCheck %s --check-prefix=ADDRESS
module work
contains
  subroutine load(x)
    !$omp declare target
    character(8) :: text
    ! LINK-DAG: refusals.F90:[[@LINE+1]]: in {{.*}}load{{.*}}: device code cannot use OPEN
    open (10, file='data')
    ! LINK-DAG: refusals.F90:[[@LINE+1]]: in {{.*}}load{{.*}}: device code cannot use READ
    read (10, *) x
    ! LINK-DAG: refusals.F90:[[@LINE+1]]: {{.*}} cannot use I/O on an internal file
    write (text, '(f8.3)') x
    ! LINK-DAG: refusals.F90:[[@LINE+1]]: {{.*}} cannot use a random number generator
    call random_number(x)
  end subroutine

  ! No region calls this one.
  subroutine unused()
    !$omp declare target
    close (10)
  end subroutine

  subroutine plain()
  end subroutine

  subroutine run(action)
    external action
    call action()
  end subroutine
end module

program main
  use work
  real :: a(10, 10), b(10, 10)
  !$omp target update to(a(1:2:1, :), a(::1, 3)) ! Not a(::2).
#if defined(LINK)
  !$omp target
  call load(a(1, 1))
  !$omp end target
#elif defined(OPEN_STRIDE)
  ! OPEN: refusals.F90:[[@LINE+1]]: flang cannot map or update a section with a stride; name
  !$omp target update to(a(1, 1:2)) &
  ! A comment.
  !$OMP& to(b(:, 2 : : 2))
#elif defined(STRIDE)
  ! STRIDE: refusals.F90":[[@LINE+2]]:{{.*}} stride cannot be specified
  ! STRIDE: note: flang cannot map or update a section with a stride; name
  !$omp target update to(a(1:9:2, 1))
#elif defined(ADDRESS)
  !$omp target
  ! ADDRESS: refusals.F90:[[@LINE+1]]: device code takes a procedure as an argument
  call run(plain)
  !$omp end target
#endif
end program
