! Characters, wide scalars and optional arguments reach a region as OpenMP says.
! RUN: offload-fc -fopenmp %s -o %t && %{run} --check=CHECK %t
! RUN: offload-fc -fopenmp %s -o %t.without -foffload-skip-mend=characters \
! RUN:   -foffload-skip-mend=mapped-scalars -foffload-skip-mend=presence
! RUN: %t.without | FileCheck %s --check-prefix=WITHOUT
! REQUIRES: flang, fp64
program main
  implicit none
  character :: letter = 'a'
  character(12) :: line = 'one', kept = 'kept'
  character(4) :: word = 'abcd', list(3) = 'none', pair(2) = 'none'
  character(3, 4) :: wide = 4_'abc'
  complex(8) :: z = (1, 2), seen
  integer :: total = 1, v(2) = 5, count = 0, sums = 0, i

  !$omp target firstprivate(kept)
  letter = 'b'
  line = trim(line) // ' ' // kept
  kept = 'changed'
  wide(3:) = 4_'z'
  !$omp end target
  call assumed_lengths(word, list, pair, 'constant')
  ! CHECK: b one kept kept abz abcD nonenoneconsnonelast
  ! WITHOUT: a one
  print *, letter, ' ', line, kept, wide, ' ', word, ' ', list, pair

  ! A firstprivate scalar has the host's value, even if it is mapped.
  !$omp target data map(to: z)
  z = (3, 4)
  !$omp target map(from: seen)
  seen = z
  z = 0
  !$omp end target
  !$omp end target data
  ! CHECK-NEXT: (3.,4.) (3.,4.)
  print *, z, seen

  call inside_data_region()
  ! CHECK-NEXT: mapped 5 10
  ! WITHOUT: mapped 0
  print *, 'mapped', count, sums

  ! CHECK-NEXT: 1{{$}}
  ! WITHOUT-NOT: {{^ 1$}}
  call optionals(total)
  ! CHECK-NEXT: 31{{$}}
  call optionals(total, 10, v, v)
contains
  subroutine inside_data_region()
    !$omp target data map(v)
    !$omp target map(count)
    count = v(1)
    !$omp end target
    !$omp target teams distribute parallel do reduction(+: sums)
    do i = 1, 2
      sums = sums + v(i)
    end do
    !$omp end target data
  end subroutine

  subroutine assumed_lengths(word, list, pair, source)
    character(*) :: word, list(:), pair(2), source
    !$omp target
    word(len(word):) = 'D'
    list(3) = source
    pair(2) = 'last'
    !$omp end target
  end subroutine

  subroutine optionals(total, scalar, explicit, assumed)
    integer :: total
    integer, optional :: scalar, explicit(2), assumed(:)
    !$omp target map(total)
    if (present(scalar)) total = total + scalar
    if (present(explicit)) total = total + sum(explicit)
    if (present(assumed)) total = total + 10
    !$omp end target
    print *, total
  end subroutine
end program
