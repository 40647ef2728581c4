! The numeric intrinsics that flang leaves to a library, and complex arithmetic,
! give on the device what they give on the host.
! Intel's compiler would take too long over this kernel, so it runs on the CPU.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && offload-run --driver cpu -- %t | FileCheck %s
program main
  implicit none
  real(8) :: host(40), device(40)
  complex(8) :: z = (0.5d0, -1.25d0)
  integer :: i

  call evaluate(2.75d0, -0.5d0, z, 3, host)
  !$omp target map(from: device)
  call evaluate(2.75d0, -0.5d0, z, 3, device)
  !$omp end target
  do i = 1, size(host)
    if (.not. abs(device(i) - host(i)) <= merge(1d-5, 1d-12, i > 30) * abs(host(i))) &
      print *, i, host(i), device(i)
  end do
  ! CHECK-NOT: {{.}}
  ! CHECK: {{^}} exact .25 -.25 -4.{{$}}
  print *, 'exact', device(1:2), device(30)
contains
  subroutine evaluate(x, y, z, n, results)
    !$omp declare target
    real(8) :: x, y, results(40)
    complex(8) :: z, w
    complex :: short
    integer :: n
    w = cmplx(x, y, 8)
    short = cmplx(z)
    results = [mod(x, y), modulo(x, y), modulo(-x, 2d0), real(exponent(x), 8), fraction(x), &
      spacing(x), rrspacing(y), scale(x, n), set_exponent(x, -n), nearest(x, y) - x, &
      erfc_scaled(y), erfc_scaled(x * 9), bessel_jn(1, n, x), bessel_yn(n, n, x), x**n, &
      abs(z), parts(z / w), parts(sqrt(z)), parts(exp(z) + log(w)), parts(z**w), &
      parts(z**(-n)), real(nint(x) + floor(y), 8), real(cmplx(1, 1, 8)**(n + 1)), &
      real([mod(real(x), 0.4), spacing(real(y)), erfc_scaled(real(x)), abs(short), &
        real(short / cmplx(w)), aimag(short**n), real(sin(short)), aimag(acosh(short)), &
        fraction(real(x)), real(short**int(n, 8))], 8)]
  end subroutine

  function parts(z)
    !$omp declare target
    complex(8), value :: z
    real(8) :: parts(2)
    parts = [z%re, z%im]
  end function
end program
