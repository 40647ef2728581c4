// Intel's driver moves no managed memory for a region that cannot reach any.
// REQUIRES: intel-driver
// RUN: %{clang} -O2 %s -o %t
// RUN: env OMP_TARGET_OFFLOAD=mandatory offload-run --simulate b580 -- \
// RUN:   sh -c '%t && %t table && %t associate' | FileCheck %s

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming)
void *llvm_omp_target_alloc_host(size_t Size, int Device);
void *llvm_omp_target_alloc_shared(size_t Size, int Device);
// NOLINTEND(readability-identifier-naming)

enum { Count = 64 };
static int *Used, *Unused;

// The driver protects the host's pages while the device has the memory, and a
// system call does not bring them back.
static const char *findSide(const int *Data) {
  static int Pipe[2];
  if (!Pipe[1] && pipe(Pipe) != 0)
    abort();
  return write(Pipe[1], Data, 1) == 1 ? "host" : "device";
}

static void report(const char *Step) {
  const char *First = findSide(Used), *Second = findSide(Unused);
  printf("%s: %s %s %d %d\n", Step, First, Second, Used[1], Unused[1]);
}

int main(int Argc, char **Argv) {
  int *Data = Used = llvm_omp_target_alloc_shared(Count * sizeof(int), 0);
  Unused = llvm_omp_target_alloc_shared(Count * sizeof(int), 0);
  Used[1] = 10;
  Unused[1] = 20;
  long Step = Argc, Sum = 0;
  int Plain[Count] = {0};

  if (Argc == 1) {
    // CHECK: mapped: host host 10 20
#pragma omp target teams distribute parallel for map(Plain) reduction(+ : Sum)
    for (int I = 0; I < Count; ++I)
      Sum += Plain[I] += Step;
    report(Sum == Count ? "mapped" : "wrong");

    // CHECK-NEXT: argument: device {{.*}} 11 20
#pragma omp target is_device_ptr(Data)
    Data[1] += Step;
    report("argument");
  } else if (Argv[1][0] == 't') {
    // CHECK-NEXT: table: device device 10 22
    size_t Table[2] = {(size_t)Used, (size_t)Unused};
#pragma omp target map(to : Table)
    ((int *)Table[Step - 1])[1] += Step;
    report("table");
  } else {
    // The base of this section, which the kernel gets, is in pinned memory.
    // CHECK-NEXT: associated: device device 12 20
    int *Pinned = llvm_omp_target_alloc_host(sizeof(Plain), 0);
    long First = Used - (Pinned + 1);
    int *Base = Plain - First;
    omp_target_associate_ptr(Plain, Used, sizeof(Plain), 0, 0);
#pragma omp target map(Base[First : Count])
    Base[First + 1] += Step;
    report("associated");
  }
}
