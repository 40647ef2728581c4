! A polymorphic object that the host has made keeps its dynamic type on the
! device, even if the type has bindings that only the host can call.
! Intel's compiler would take too long over this kernel, so it runs on the CPU.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && offload-run --driver cpu -- %t | FileCheck %s
! RUN: not offload-fc -fopenmp -foffload-skip-mend=bindings -c %s -o %t.o 2>&1 \
! RUN:   | FileCheck %s --check-prefix=WITHOUT
! WITHOUT: cannot find binding
module shapes
  type, abstract :: shape
  contains
    procedure :: ask
    procedure(measure), deferred :: area
  end type
  type, extends(shape) :: square
    real :: side
  contains
    procedure :: area
  end type
  type cell
    integer :: id = 0
    real, allocatable :: values(:)
  end type
  abstract interface
    real function measure(self)
      import
      class(shape) :: self
    end function
  end interface
contains
  subroutine ask(self)
    class(shape) :: self
    read *, i
  end subroutine

  real function area(self)
    !$omp declare target
    class(square) :: self
    area = self%side**2
  end function
end module

program main
  use shapes
  class(shape), allocatable :: mapped
  type(cell), allocatable :: cells(:)
  real :: results(4)

  mapped = square(3)
  cells = [cell(1, [1., 2.]), cell(2, [3.])]
  !$omp target map(from: results) map(to: cells)
  block
    class(shape), allocatable :: copy
    type(cell), allocatable :: own(:)
    results(1) = mapped%area()
    select type (mapped)
    type is (square)
      results(2) = mapped%side
    end select
    allocate(copy, source=mapped)
    results(3) = merge(copy%area(), 0., same_type_as(copy, mapped))
    own = cells
    cells(1)%values(2) = 0
    results(4) = sum(own(1)%values)
  end block
  !$omp end target
  ! CHECK: 9. 3. 9. 3.
  print *, results
end program
