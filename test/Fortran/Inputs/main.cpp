// Calls Fortran on the device, which calls C.
extern "C" {
#pragma omp begin declare target
float amplify(float X);
#pragma omp end declare target
void set_gain(float Gain); // NOLINT(readability-identifier-naming)
}

int main() {
  float Result = 0;
  set_gain(5);
#pragma omp target map(from : Result)
  Result = amplify(7);
  return Result != 70;
}
