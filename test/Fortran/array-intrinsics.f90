! The array intrinsics give on the device what they give on the host. The arrays
! have assumed shapes and DIM is a variable, so that flang calls its runtime.
! Intel's compiler would take too long over this kernel, so it runs on the CPU.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && offload-run --driver cpu -- %t > %t.device
! RUN: env OMP_TARGET_OFFLOAD=disabled %t | diff - %t.device
! RUN: FileCheck %s < %t.device
module checks
contains
  subroutine reductions(k, x, z, m, d)
    !$omp declare target
    integer :: k(:, :), d
    real :: x(:, :)
    complex :: z(:, :)
    logical :: m(:, :)
    ! CHECK: sum 1 9 -2 10
    print *, 'sum', sum(k, d)
    print *, sum(x, d, m), sum(z, d), product(k, d, m), product(x, d), product(z, d, m)
    print *, sum(k, mask=m), product(k), product(x, m), product(z), sum(z, mask=.false.)
    print *, maxval(k, d), minval(k, d, m), maxval(x, d, m), minval(x, d), maxval(x, k > 99)
    print *, maxloc(k, d), minloc(k, d, m), maxloc(x, d, back=.true.), minloc(x, d, kind=8)
    print *, maxloc(k, back=d > 0), minloc(x, m, back=d > 0), maxloc(k, k > 99, back=d > 0)
    print *, findloc(k, 3), findloc(k, 3, back=.true.), findloc(x, 1.5, d), findloc(k, 3, d, m)
    print *, findloc(m, .false.), findloc(z, z(2, 2), kind=2), findloc(k, 3.0), findloc(x, 2)
    print *, any(m, d), all(m, d), count(m, d), count(m, d, 1), parity(m), parity(m, d)
    print *, iall(k), iany(k, m), iparity(k), iall(k, d, m), iany(k, d), iparity(k, d)
    print '(9f8.4)', norm2(x), norm2(x, d), norm2(x * 1e30) / 1e30
    print *, sum(k(:, 1), d), maxloc(k(:, 2), d), count(m(:, 1), d), findloc(k(1, :), 4, d)
    print *, size(k, d), lbound(k, d), ubound(k, d), shape(k), is_contiguous(k)
  end subroutine

  subroutine transformations(k, x, z, m, d)
    !$omp declare target
    integer :: k(:, :), d, i, order(2)
    real :: x(:, :)
    complex :: z(:, :)
    logical :: m(:, :)
    order = [d + 1, d]
    ! CHECK: pack 3 -1 5 3 2 -6 7
    print *, 'pack', pack(k, m)
    print *, pack(x, .true.), pack(k, m, [(i, i = 1, 9)])
    print *, unpack([(i, i = 1, 12)], m, k), unpack(pack(x, m), m, 0.0)
    print *, spread(k(:, 1), d, 2), spread(k, d + 1, 2), spread(x(1, 1), 1, d + 2)
    print *, cshift(k, 1, d), cshift(k, [1, -1, 5], d + 1), cshift(k(:, 1), -d)
    print *, eoshift(k, 1, dim=d), eoshift(x, [1, -1, 5], [7., 8., 9.], d + 1), eoshift(m, -1, .true., d)
    print *, reshape(k, [4, 4], [8, 9], order), reshape(x, [2, 3], order=order)
    print *, matmul(transpose(k), x), matmul(z, z(1, :)), matmul(m, transpose(m))
    print *, dot_product(z(:, 1), z(:, 2)), dot_product(k(:, 1), x(:, 2)), dot_product(m(:, 1), m(:, 2))
    print *, transfer(k(:, 1), [1_2]), transfer(x(1, :), 1_8), transfer(k, [1], d + 1), merge(k, 0, m)
    print *, [(k(:i, i), i = 1, d + 1), 0, pack(k, k > 4)]
  end subroutine

  subroutine assignments(k, d)
    !$omp declare target
    integer :: k(:, :), d, i, j
    k(:, 1:3) = k(:, 2:4)
    k(3:1:-1, 1) = k(:, 1)
    where (k > 2) k = cshift(k, 1, d)
    forall (i = 1:3) k(i, i:) = k(4 - i, 4:i:-1)
    forall (i = 1:3, j = 1:3, k(i, j) > 0) k(i, j) = k(j, i)
    forall (i = 1:2) k(k([1, 2], 1) * 0 + [i, 3], i) = i
    call contiguous_dummy(k(2, :), 4)
    print *, k
  end subroutine

  subroutine contiguous_dummy(v, n)
    !$omp declare target
    integer :: n, v(n)
    v = v + sum(v)
  end subroutine
end module

program main
  use checks
  integer :: k(3, 4), d
  real :: x(3, 4)
  complex :: z(3, 4)
  logical :: m(3, 4)
  k = reshape([3, -1, -1, 1, 5, 3, 2, -6, 2, 4, -1, 7], [3, 4])
  m = reshape([1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0, 1] == 1, [3, 4])
  x = k / 2.0
  z = cmplx(k, cshift(k, 1))
  d = 1
  !$omp target
  call reductions(k, x, z, m, d)
  call transformations(k, x, z, m, d)
  call assignments(k, d)
  !$omp end target
end program
