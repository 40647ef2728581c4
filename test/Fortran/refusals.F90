! What a device cannot do is refused with its file and line.
! REQUIRES: flang
! RUN: not offload-fc -fopenmp -DLINK %s -o %t 2>&1 \
! RUN:   | FileCheck %s --check-prefix=LINK --implicit-check-not=_Fortran
! RUN: not offload-fc -fopenmp -DOPEN_STRIDE -c %s -o %t 2>&1 | FileCheck %s --check-prefix=OPEN
! RUN: offload-fc -fopenmp -DOPEN_STRIDE -foffload-skip-mend=strides -c %s -o %t
! RUN: not offload-fc -fopenmp -DSTRIDE -c %s -o %t 2>&1 | FileCheck %s --check-prefix=STRIDE
! RUN: not offload-fc -fopenmp -DADDRESS -c %s -o %t 2>&1 | FileCheck %s --check-prefix=ADDRESS
! RUN: not offload-fc -fopenmp -DIMAGES -fcoarray %s -o %t 2>&1 | FileCheck %s --check-prefix=IMAGES
! RUN: not offload-fc -fopenmp -DWIDE %s -o %t 2>&1 | FileCheck %s --check-prefix=WIDE
! RUN: not offload-fc -fopenmp -DCLASSES -c %s -o %t 2>&1 | FileCheck %s --check-prefix=CLASSES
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
#elif defined(IMAGES)
  !$omp target
  ! IMAGES-DAG: refusals.F90:[[@LINE+1]]: {{.*}} cannot use a coarray or an image control statement
  a(1, 1) = this_image()
  ! IMAGES-DAG: refusals.F90:[[@LINE+1]]: {{.*}} cannot use arithmetic on real(10); use real(8)
  b(1, 1) = sqrt(real(b(1, 1), 10) + 1)
  !$omp end target
#elif defined(WIDE)
  call divide(1.0_10)
contains
  subroutine divide(x)
    real(10) :: x
    !$omp target
    ! WIDE: refusals.F90:[[@LINE+1]]: {{.*}} copy a 'real(10)', but not compute with it; use 'real(8)'
    a(1, 1) = x / 3
    !$omp end target
  end subroutine
#elif defined(CLASSES)
  block
  type :: patch
    real, allocatable :: cells(:)
  end type
  type :: grid
    class(patch), allocatable :: blocks(:)
  end type
  type(grid) :: g
  ! CLASSES: refusals.F90:[[@LINE+1]]: {{.*}} polymorphic array in 'g'; declare the array with TYPE
  !$omp target
  g%blocks(1)%cells = 0
  !$omp end target
  end block
#endif
end program
