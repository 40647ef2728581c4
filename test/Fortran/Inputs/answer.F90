! Each build of this file has another region at the same line of `compute`.
subroutine compute(answer)
  integer :: answer
  !$omp target map(from: answer)
  answer = VALUE
  !$omp end target
end subroutine
