// Images come and go with their libraries, and exit handlers may offload.
// RUN: %{host-cc} -DLIBRARY -shared -fPIC %s -o %t.host.so
// RUN: %{host-cc} %s -o %t.host && %t.host %t.host.so | FileCheck %s
// RUN: %{cc} -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %{cc} %s -o %t && %{run} --check=CHECK %t %t.so

// A library for another kind of device brings devices of its own.
// RUN: not %t %t.host.so 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: 5 devices
// OTHER: OMP_TARGET_OFFLOAD is mandatory, but device 0 {{.*}} lacks their code

#include "Inputs/Expect.h"

#ifdef LIBRARY

int Counter = 10;
#pragma omp declare target to(Counter)

int count(void) {
  int Value = 0;
#pragma omp target map(from : Value)
  Value = omp_is_initial_device() ? -1 : ++Counter;
  return Value;
}

#else

#include <dlfcn.h>

static int Kept = 1;

// Registered before the device is first used.
static void atExit(void) {
#pragma omp target map(present, alloc : Kept)
  Kept += !omp_is_initial_device();
#pragma omp target exit data map(from : Kept)
  printf("at exit: %d\n", Kept);
}

int main(int Argc, char **Argv) {
  atexit(atExit);
  expectOnDevice();
  for (int Round = 0; Round < 2; ++Round) {
    void *Library = dlopen(Argv[1], RTLD_NOW);
    EXPECT(Library);
    printf("%d devices\n", omp_get_num_devices());
    int (*Count)(void) = (int (*)(void))dlsym(Library, "count");
    void *Counter = dlsym(Library, "Counter");
    EXPECT(Count() == 11 && Count() == 12 && isPresent(Counter));
    dlclose(Library);
    EXPECT(!isPresent(Counter));
  }
#pragma omp target enter data map(to : Kept)
  // CHECK: at exit: 2
}

#endif
