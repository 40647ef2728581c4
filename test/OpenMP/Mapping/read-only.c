// Nothing is copied back into read-only memory.
// RUN: %{host-cc} %s -o %t.host && %t.host
// RUN: %{cc} %s -o %t && %{run} %t && %{run} LIBOMPTARGET_SMALL_MAP_SIZE=0 %t

// RUN: not %t.host change 2>&1 | FileCheck %s
// RUN: %{run} --fails --check=CHECK %t change
// CHECK: fatal error: 'target' at {{.*}} new values for the read-only memory at 0x

#include "Inputs/Expect.h"

#include <sys/mman.h>

enum { Large = 100000 };
static const int Small[4] = {1, 2, 3, 4};
static const int Table[Large] = {[1] = 5, [Large - 1] = 6};
// The dynamic linker writes this one, and protects it afterwards.
static const struct {
  int Count;
  const int *Values;
} View = {4, Small};

static int sumEnds(const int *Values, int Count) {
  int Sum = 0;
#pragma omp target map(Values[0 : Count], Sum)
  Sum = Values[1] + Values[Count - 1];
  return Sum;
}

static void constants(int One) {
  int Got = 0;
#pragma omp target map(from : Got)
  Got = Small[One] + Table[One];
  EXPECT(Got == 7);
  EXPECT(sumEnds(Small, 4) == 6 && sumEnds(Table, Large) == 11);

#pragma omp target map(View, View.Values[0 : 4], Got)
  Got = View.Values[View.Count - One];
  EXPECT(Got == 4);

  const int *Values = Table;
#pragma omp target data map(Values[0 : Large])
  {
#pragma omp target update from(Values[0 : 8])
#pragma omp target update from(Values[0 : 8 : 2])
  }

  // The device's copy is not even initialised.
  int *Writable = (int *)Small;
#pragma omp target map(from : Writable[0 : 4])
  Writable[0] = 9;
  EXPECT(*(volatile int *)Writable == 1);
}

static int *mapPages(void) {
  int *Pages = mmap(NULL, sizeof(Table), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(Pages != MAP_FAILED);
  return Pages;
}

static void protectionChanges(void) {
  int *Pages = mapPages();
  for (int Round = 1; Round <= 2; ++Round) {
#pragma omp target map(Pages[0 : 4])
    Pages[1] = Round;
    EXPECT(!mprotect(Pages, sizeof(Table), PROT_READ));
    EXPECT(sumEnds(Pages, 4) == Round && sumEnds(Pages, Large) == Round);
    EXPECT(!mprotect(Pages, sizeof(Table), PROT_READ | PROT_WRITE));
  }
}

int main(int Argc, char **Argv) {
  expectOnDevice();
  if (Argc > 1) {
    int *Pages = mapPages();
    EXPECT(!mprotect(Pages, sizeof(Table), PROT_READ));
#pragma omp target map(Pages[0 : Large])
    Pages[Large - 1] = 1;
    return 0;
  }
  constants(Argc);
  protectionChanges();
}
