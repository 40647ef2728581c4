! Arguments whose storage overlaps or is interleaved are mapped whole.
! REQUIRES: flang
! RUN: %{fc} -O2 %s -o %t && %{run} %t
program overlaps
  implicit none
  integer :: c(20, 20), expected(20, 20), i

  c = reshape([(i, i = 1, 400)], shape(c))
  expected = c
  call add(c(3, :), c(5, :))
  expected(3, :) = expected(3, :) + expected(5, :)
  call add(c(9, :), c(2, 20:1:-1))
  expected(9, :) = expected(9, :) + expected(2, 20:1:-1)
  if (any(c /= expected)) error stop 1

  call subtract(19, c(1, 1), c(2, 2), c(1, 2))
  expected(:19, 1) = expected(2:, 2) - expected(:19, 2)
  if (any(c /= expected)) error stop 2
contains
  subroutine add(x, y)
    integer :: x(:), y(:), i
    !$omp target teams distribute parallel do
    do i = 1, size(x)
      x(i) = x(i) + y(i)
    end do
  end subroutine

  subroutine subtract(n, x, y, z)
    integer :: n, x(n), i
    integer, intent(in) :: y(n), z(n)
    !$omp target teams distribute parallel do map(to: y)
    do i = 1, n
      x(i) = y(i) - z(i)
    end do
  end subroutine
end program
