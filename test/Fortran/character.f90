! Characters of each kind give on the device what they give on the host.
! Intel's compiler would take too long over this kernel, so it runs on the CPU.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && offload-run --driver cpu -- %t > %t.device
! RUN: env OMP_TARGET_OFFLOAD=disabled %t | diff - %t.device
! RUN: FileCheck %s < %t.device
module checks
contains
  subroutine bytes(s, t, words, d)
    !$omp declare target
    character(*) :: s, t, words(:, :)
    character(:), allocatable :: grown, list(:)
    character(3) :: short(2)
    integer :: d
    ! CHECK: [  hello world][hello world     ][     hello world]
    print *, '[' // trim(s) // '][' // adjustl(s) // '][' // adjustr(s) // ']'
    print *, len_trim(s), index(s, t), index(s, t, .true.), index(s, ''), scan(s, 'wl'), &
      scan(s, 'wl', .true.), verify(s, ' h'), verify(s, ' d', .true.), repeat(t, d + 2)
    print *, s < t, s == t, llt(t, s), t == t // '  ', max(s, t), min(t, 'z', s), ichar(t(1:1))
    print *, maxval(words), minval(words), maxval(words, d), maxloc(words), minloc(words, d), &
      findloc(words, 'pear'), len_trim(words), adjustr(words), index(words, 'p'), words > 'g'
    print *, eoshift(words, 1, dim=d), transpose(words), scan(words, 'aeiou', d > 0)
    grown = t
    grown = grown // '-' // grown
    list = words(:, 1)
    list = [character(7) :: list, grown]
    short = words(:, 2)
    print *, grown, len(grown), list, len(list), short
    select case (t)
    case ('a':'m')
      print *, 'first half'
    case default
      print *, 'second half'
    end select
  end subroutine

  subroutine wide(s, t)
    !$omp declare target
    character(*, 2) :: s
    character(*, 4) :: t
    character(:, 4), allocatable :: grown
    character(8, 4) :: padded(2)
    grown = trim(adjustl(t)) // repeat(4_'!', 2)
    padded = grown
    print *, len_trim(s), index(s, 2_'b'), scan(s, 2_'cb', .true.), verify(s, 2_' a'), s < 2_'b'
    print *, len(grown), index(t, 4_'y'), t > 4_' x', ichar(padded(2)(8:8)), adjustr(t), grown
  end subroutine
end module

program main
  use checks
  character(16) :: s = '  hello world'
  character(5) :: words(2, 2) = reshape(['pear ', 'fig  ', 'apple', 'plum '], [2, 2])
  character(6, 2) :: two = 2_' abc'
  character(6, 4) :: four = 4_' xyz'
  !$omp target
  call bytes(s, 'o', words, 1)
  call wide(two, four)
  !$omp end target
end program
