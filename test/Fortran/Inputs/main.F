C     Fixed form, with the preprocessor. Prints 45.0 and F.
      program main
      use field
      use omp_lib
      logical host
      call set_gain(GAIN)
C$omp target map(from: y,
C$omp& host)
      y = amplify(7.0) + gain
      host = omp_is_initial_device()
C$omp end target
      print '(f4.1, l2)', y, host
      end
