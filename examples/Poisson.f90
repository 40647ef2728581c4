!===- Poisson.f90 - Solve Poisson's equation by conjugate gradients ----------===!
! SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
!
! The right-hand side is made from a known solution on a square, which the
! solver must find again. The vectors stay on the device, and only the dot
! products return to the host. In single precision, which every device has.
!   offload-fc -fopenmp -O2 Poisson.f90 -o poisson
!
!===------------------------------------------------------------------------===!

module grids
  implicit none
  !> The inner points of a side. Each grid also has a border of zeros.
  integer, parameter :: n = 64

contains

  !> Applies the discrete Laplace operator, with the sign that makes it positive.
  subroutine apply(u, v)
    real, intent(in) :: u(0:n + 1, 0:n + 1)
    real, intent(inout) :: v(0:n + 1, 0:n + 1)
    integer :: i, j

    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        v(i, j) = 4 * u(i, j) - u(i - 1, j) - u(i + 1, j) - u(i, j - 1) - u(i, j + 1)
      end do
    end do
  end subroutine

  real function dot(u, v) result(total)
    real, intent(in) :: u(0:n + 1, 0:n + 1), v(0:n + 1, 0:n + 1)
    integer :: i, j

    total = 0
    !$omp target teams distribute parallel do collapse(2) reduction(+: total)
    do j = 1, n
      do i = 1, n
        total = total + u(i, j) * v(i, j)
      end do
    end do
  end function

  !> Sets v to a * u + b * v.
  subroutine combine(a, u, b, v)
    real, intent(in) :: a, b, u(0:n + 1, 0:n + 1)
    real, intent(inout) :: v(0:n + 1, 0:n + 1)
    integer :: i, j

    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        v(i, j) = a * u(i, j) + b * v(i, j)
      end do
    end do
  end subroutine
end module

program poisson
  use grids
  use omp_lib
  implicit none
  integer, parameter :: max_steps = 1000
  real, allocatable, dimension(:, :) :: exact, x, residual, direction, image
  real :: norm, old_norm, goal, length
  integer :: i, j, step
  logical :: on_host

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  if (on_host) error stop 'target regions do not run on a device'

  allocate (exact(0:n + 1, 0:n + 1), source=0.0)
  allocate (x, residual, direction, image, source=exact)
  exact(1:n, 1:n) = reshape([((sin(0.003 * i * j), i = 1, n), j = 1, n)], [n, n])

  !$omp target data map(tofrom: x) map(to: exact, residual, direction, image)
  ! x starts as 0, so the first residual is the right-hand side.
  call apply(exact, residual)
  call combine(1.0, residual, 0.0, direction)
  norm = dot(residual, residual)
  goal = 1e-12 * norm
  do step = 1, max_steps
    call apply(direction, image)
    length = norm / dot(direction, image)
    call combine(length, direction, 1.0, x)
    call combine(-length, image, 1.0, residual)
    old_norm = norm
    norm = dot(residual, residual)
    if (norm < goal) exit
    call combine(1.0, residual, norm / old_norm, direction)
  end do
  !$omp end target data

  if (.not. all(abs(x - exact) < 1e-3)) error stop 'the solution is wrong'
  print '(4(a, i0), a)', 'Poisson on ', n, ' x ', n, ' points, on device ', &
    omp_get_default_device(), ': correct, ', step, ' steps'
end program
