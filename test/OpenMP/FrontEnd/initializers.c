// Variables under `declare target` whose initializers have types of their own
// in the IR.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: %{clang++} -xc++ %s -o %t && %t
// RUN: not %{clang} %{without}initializers -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: variable {{.*}}Table{{.*}} is incorrect: the address is invalid

#include "../Mapping/Inputs/Expect.h"

#pragma omp begin declare target
int Table[100] = {1, 2, 3};
static int Private[100] = {4};
const int Fixed[100] = {5};
struct Padded {
  double Scale;
  int Count;
} Options = {0.5, 6};
union Either {
  char Small;
  long Large;
} Choice = {7};
struct Bits {
  unsigned Low : 3, High : 20;
} Flags = {1, 8};
#pragma omp end declare target

static int Late[100] = {9};
#pragma omp declare target(Late)

#ifdef __cplusplus
#pragma omp begin declare target
namespace tables { inline int Inline[100] = {10}; } // namespace tables
template<typename T> struct Holder {
  static T Values[100];
};
template<typename T> T Holder<T>::Values[100] = {11};
#pragma omp end declare target
#endif

int main(void) {
  expectOnDevice();
  Table[99] = Private[99] = Late[99] = 100;
  int Sum = 0;
#pragma omp target map(Sum) map(always, to : Table, Private, Late)
  Sum = Table[2] + Private[0] + Fixed[Sum] + Options.Count + Choice.Small +
        Flags.High + Late[0] + Table[99] + Private[99] + Late[99];
  EXPECT(Sum == 342);
#ifdef __cplusplus
#pragma omp target map(Sum)
  Sum = tables::Inline[0] + Holder<int>::Values[0];
  EXPECT(Sum == 21);
#endif
}
