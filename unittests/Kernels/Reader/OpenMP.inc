// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// C with OpenMP, of which only the device's half is compiled.
#pragma omp declare target
int Step = 3;
int *Where = &Step;
#pragma omp end declare target

double sum(const float *Values, int Count) {
  double Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)            \
    map(to : Values[0 : Count])
  for (int I = 0; I < Count; ++I)
    Sum += Values[I] * *Where;
  return Sum;
}
