! Allocatables, pointers and derived types that live on the device behave as on
! the host.
! Intel's compiler would take too long over this kernel, so it runs on the CPU.
! REQUIRES: flang
! RUN: offload-fc -fopenmp %s -o %t && offload-run --driver cpu -- %t > %t.device
! RUN: env OMP_TARGET_OFFLOAD=disabled %t | diff - %t.device
! RUN: FileCheck %s < %t.device
module checks
  type leaf
    integer :: id = 7
    real, allocatable :: values(:)
    character(:), allocatable :: name
    integer, pointer :: link => null()
  end type
  type branch
    type(leaf) :: pair(2)
    type(leaf), allocatable :: more(:)
    type(branch), allocatable :: next
  end type
  type point
    real :: x = 1, y = 2
  end type
contains
  subroutine allocatables(n)
    !$omp declare target
    integer, allocatable :: a(:), b(:, :), c(:), s
    character(60) :: message
    integer :: n, i, status
    allocate(a(-1:n), source=4)
    ! CHECK: source -1 3 20
    print *, 'source', lbound(a), ubound(a), sum(a)
    allocate(a(2), stat=status, errmsg=message)
    print *, status, trim(message)
    a = [a, 9]
    a = a(2:)
    allocate(c, mold=a)
    c = 1
    b = reshape(a, [2, 2])
    s = 5
    print *, a, lbound(a), c, b, s
    call move_alloc(a, c)
    print *, allocated(a), c
    deallocate(a, stat=status)
    deallocate(c, b)
    print *, status, allocated(c)
    allocate(a(0))
    a = [(i, i = 1, n)]
    print *, a, automatic(n), twice(a(::2))
  end subroutine

  function automatic(n)
    !$omp declare target
    integer :: n, i, work(n, 2), automatic(n)
    work = spread([(i, i = 1, n)], 2, 2)
    automatic = sum(work, 2)
  end function

  function twice(v)
    !$omp declare target
    integer :: v(:)
    integer, allocatable :: twice(:)
    twice = [v, v]
  end function

  subroutine pointers(n)
    !$omp declare target
    integer, target :: t(12)
    integer, pointer :: p(:), q(:), m(:, :), s
    integer :: n, i, status
    t = [(i, i = 1, 12)]
    p => t(2::n)
    q(0:) => p
    m(1:n, 0:1) => t
    s => t(2)
    print *, p, lbound(q), m(2, 1), associated(p, q), associated(p, t), associated(s, t(2))
    p = q(3:0:-1)
    deallocate(p, stat=status)
    print *, t, status
    allocate(p(n), source=8)
    allocate(q, mold=p)
    q = p + 1
    print *, q, associated(p, q)
    deallocate(p, q)
    print *, associated(p)
  end subroutine

  subroutine derived(n)
    use omp_lib, only: omp_is_initial_device
    !$omp declare target
    type(branch) :: a, b
    type(branch), allocatable :: many(:)
    type(point), allocatable :: points(:)
    integer :: n, i
    a%pair(2)%values = [1., 2.]
    a%pair(2)%name = 'second'
    allocate(a%more(n))
    a%more(n)%values = [3.]
    do i = 1, 12
      b = a
      a%next = b
      a%pair(1)%id = i
    end do
    b = a
    a%pair(2)%values = 0
    a%more(n)%values = 0
    print *, b%pair(2)%values, b%pair(2)%name, b%more(n)%values, b%more%id, b%next%next%pair%id
    ! The host's runtime would read the value after it has freed it.
    if (omp_is_initial_device()) then
      a = b%next
    else
      a = a%next
    end if
    allocate(many(2), source=b)
    many = [many, a]
    many(1)%pair(2)%values = 5
    many = cshift(many, n - 2, n - 2)
    print *, a%pair%id, (many(i)%pair(2)%values, i = 1, 3), associated(many(3)%pair(1)%link)
    call reset(b)
    print *, allocated(b%more), b%pair%id
    allocate(points(n))
    points(2) = point(5, 6)
    points = pack(points, points%x < 9)
    print *, points, points(2), points%y
  end subroutine

  subroutine reset(b)
    !$omp declare target
    type(branch), intent(out) :: b
  end subroutine
end module

program main
  use checks
  !$omp target
  call allocatables(3)
  call pointers(3)
  call derived(3)
  !$omp end target
end program
