! Two modules with `declare target` variables, one of which uses the other.
module settings
  use iso_c_binding, only: c_int
  implicit none
  type :: named
    integer :: plain
  contains
    procedure, nopass :: advance
  end type
  integer :: level = 3, plain = 1, linked = 5, first, second, kept = 7
  integer(c_int), bind(c, name='Bound') :: bound = 10
  common /pair/ first, second
  !$omp declare target(level, bound, kept, /pair/)
  !$omp declare target link(linked)
contains
  subroutine advance()
    !$omp declare target
    level = level + 1
    bound = bound + 1
    kept = kept + 1
    second = 20
    linked = linked + 1
  end subroutine

  integer function read_second()
    !$omp target map(from: read_second)
    read_second = second + first
    !$omp end target
  end function
end module

module everything
  use settings
end module
