// A static or hidden variable under `declare target` is one with the host's,
// and that of another file is another.
//
// RUN: %{clang} -DOTHER -c %s -o %t.o
// RUN: %{cc} -O2 %s %t.o -o %t && %{run} %t
// RUN: %{clang} %{without}static-variables %s %t.o -o %t && not %t
//
// RUN: offload-cc -fopenmp-targets=x86_64-pc-linux-gnu -DOTHER -c %s -o %t.o
// RUN: offload-cc -fopenmp-targets=x86_64-pc-linux-gnu %s %t.o -o %t && %t

#include "../Mapping/Inputs/Expect.h"

#pragma omp begin declare target
static int Count = 1, *Values;
extern int Hidden __attribute__((visibility("hidden")));
#pragma omp end declare target

static int add(int More) {
  int Sum, Own[2] = {0, More};
  Values = Own;
#pragma omp target map(from : Sum) map(always, to : Values[ : 2])
  Sum = Count += Values[1] + Hidden;
  return Sum;
}

#ifdef OTHER
int addElsewhere(int More) { return add(More); }
#else
int addElsewhere(int More);
int Hidden = 0;

int main(void) {
  EXPECT(isPresent(&Count) && isPresent(&Hidden));
  Count = 20;
  Hidden = 300;
#pragma omp target enter data map(always, to : Count, Hidden)
  EXPECT(add(4) == 324 && addElsewhere(5) == 306 && Count == 20);
#pragma omp target exit data map(always, from : Count)
  EXPECT(Count == 324);
}
#endif
