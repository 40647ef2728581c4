// What the manual says that device code cannot have is refused by name.
//
// RUN: not %{clang++} -DFRONT_END -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FRONT
// RUN: not %{clang++} -DLIBRARY %s -o %t 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: not %{clang++} -DSTACK %s -o %t 2>&1 | FileCheck %s --check-prefix=STACK
// RUN: not %{clang++} -DLOOP %s -o %t 2>&1 | FileCheck %s --check-prefix=LOOP

#include <stdio.h>

int main(int Count, char **) {
#ifdef FRONT_END
#pragma omp target map(Count)
  {
    // FRONT-DAG: error: {{.*}}'long double'{{.*}} does not support it
    long double Long = Count;
    // FRONT-DAG: error: {{.*}}'__int128'{{.*}} does not support it
    __int128 Wide = Count;
    // FRONT-DAG: error: variable length arrays are not supported
    int Variable[Count];
    Count = Long * Long + Wide * Wide;
  }
#elif LIBRARY
  // LIBRARY: error: undefined device symbol 'fopen'
#pragma omp target map(Count)
  Count = !fopen("file", "r");
#elif STACK
  // STACK: error: in the target region at line {{.*}} no 'alloca' of a variable size
#pragma omp target map(Count)
  *(volatile char *)__builtin_alloca(Count) = 1;
#elif LOOP
  // LOOP: error: {{.*}}'long double'
#pragma omp target teams distribute parallel for map(Count)
  for (int I = 0; I < 1; ++I)
    Count = Count / (I + 3.0L);
#endif
  return Count;
}
