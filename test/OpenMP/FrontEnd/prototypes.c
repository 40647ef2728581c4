// Functions without prototypes, on the host and on the device.
//
// RUN: %{cc} -Wno-deprecated-non-prototype %s -o %t && %{run} %t
// RUN: not %{clang} %{without}prototypes -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: function with no prototype cannot use the {{.*}} calling convention

void unused();
int twice();

int main() {
  int Result = 0;
#pragma omp target map(Result)
  Result = twice(21);
  return Result != 42;
}

int twice(int Value) { return 2 * Value; }
