! Each form of loop runs each iteration once.
! REQUIRES: flang
! RUN: %{fc} -O2 %s -o %t && %{run} %t
program loops
  implicit none
  integer, parameter :: n = 700
  integer :: a(n), b(n), grid(0:20, 9), i, j, none, last, total, largest
  integer(8) :: wide

  a = 0
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = a(i) + i
  end do
  !$omp target teams distribute
  do i = n, 1, -1
    a(i) = a(i) + i
  end do
  !$omp target teams loop
  do wide = 1, n
    a(wide) = a(wide) + int(wide)
  end do
  !$omp target teams distribute parallel do num_teams(3) num_threads(5)
  do i = -6, 7 * (n - 1) - 6, 7
    a((i + 13) / 7) = a((i + 13) / 7) + (i + 13) / 7
  end do
  none = 0
  !$omp target teams distribute parallel do
  do i = 1, none
    a(i) = 0
  end do
  if (any(a /= [(4 * i, i = 1, n)])) error stop 1

  grid = 0
  !$omp target teams distribute parallel do simd collapse(2) lastprivate(last) map(from: last)
  do j = 2, 9
    do i = 0, 20, 2
      grid(i, j) = grid(i, j) + 1
      last = 100 * j + i
    end do
  end do
  if (any(grid(::2, 2:) /= 1) .or. sum(grid) /= 88 .or. last /= 920) error stop 2

  ! `none` is not private, as in many programs.
  !$omp target teams distribute parallel do
  do i = 1, n
    none = 2 * i
    b(i) = 0
    do j = 1, mod(i, 5)
      b(i) = b(i) + none
    end do
  end do
  if (any(b /= [(2 * i * mod(i, 5), i = 1, n)])) error stop 6

  ! The second loop reads what other threads wrote in the first.
  !$omp target parallel
  !$omp do
  do i = 1, n
    a(i) = i
  end do
  !$omp do
  do i = 1, n
    b(i) = a(n + 1 - i)
  end do
  !$omp end target parallel
  if (any(b /= [(i, i = n, 1, -1)])) error stop 3

  total = 5
  largest = 0
  !$omp target teams distribute parallel do reduction(+: total) reduction(max: largest)
  do i = 1, n
    total = total + a(i)
    largest = max(largest, a(i))
  end do
  if (total /= 5 + n * (n + 1) / 2 .or. largest /= n) error stop 4

  ! The host runs this one.
  !$omp target teams distribute parallel do reduction(+: total) if(largest < n)
  do i = 1, n
    total = total - a(i)
  end do
  if (total /= 5) error stop 8

  !$omp target teams distribute private(total)
  do j = 1, 9
    total = j
    !$omp parallel do reduction(+: total)
    do i = 1, 100
      total = total + i
    end do
    b(j) = total
  end do
  if (any(b(:9) /= [(5050 + j, j = 1, 9)])) error stop 5

  grid = 0
  call number(grid)
  if (any(reshape(grid, [189]) /= [(i, i = 1, 189)])) error stop 7
contains
  subroutine number(cells)
    integer :: cells(-1:, :), i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, size(cells, 2)
      do i = 0, size(cells, 1) - 1
        cells(i - 1, j) = 21 * (j - 1) + i + 1
      end do
    end do
  end subroutine
end program
