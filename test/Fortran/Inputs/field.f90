! A module whose device code calls C, and is called from C.
module field
  implicit none
  real :: gain = 1
  !$omp declare target(gain)
  interface
    real function twice(x) bind(c)
      !$omp declare target
      real, value :: x
    end function
  end interface
contains
  real function amplify(x) bind(c)
    !$omp declare target
    real, value :: x
    amplify = gain * twice(x)
  end function

  subroutine set_gain(new) bind(c)
    real, value :: new
    gain = new
    !$omp target update to(gain)
  end subroutine
end module
