// With shared memory, device code uses globals that are not declare target.
// REQUIRES: system_memory
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: not %{clang++} %{without}host-variables %s -o %t 2>&1 | FileCheck %s
// CHECK: undefined device symbol

#pragma omp requires unified_shared_memory

int Plain[2] = {1, 2};
static int Internal = 10;
static const int Table[] = {100, 200};

struct Counter {
  static int Calls;
  virtual void count() { ++Calls; }
};
int Counter::Calls;

static int use(int Index) {
  Plain[1] += Internal++;
  return Table[Index];
}

int main(int One, char **) {
  int Got = 0;
  Internal += One;
#pragma omp target map(Got)
  {
    Counter Own, *volatile Pointer = &Own;
    Pointer->count();
    Got = use(One);
  }
  return Got != 200 || Plain[1] != 13 || Internal != 12 || Counter::Calls != 1;
}
