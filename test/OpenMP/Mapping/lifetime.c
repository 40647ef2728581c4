// Images come and go with their libraries, and exit handlers may offload.
// RUN: %{host-cc} -DLIBRARY -shared -fPIC %s -o %t.host.so
// RUN: %{host-cc} %s -o %t.host && %t.host %t.host.so | FileCheck %s
// RUN: %{cc} -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %{cc} %s -o %t && %{run} --check=CHECK %t %t.so

// A library for another kind of device brings devices of its own.
// RUN: not %t %t.host.so 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: 5 devices
// OTHER: OMP_TARGET_OFFLOAD is mandatory, but device 0 {{.*}} lacks its code
// The host does not stand in for a device that holds data.
// RUN: env OMP_TARGET_OFFLOAD=default not %t %t.host.so allocate 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HELD
// HELD: fatal error: 'target' on device 0

// RUN: not %t.host %t.host.so late 2>&1 | FileCheck %s --check-prefix=LATE
// LATE: its image is already unregistered, {{.*}} use atexit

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

static int Kept = 1, Late;

__attribute__((destructor)) static void tooLate(void) {
  if (Late)
    expectOnDevice();
}

// Registered before the device is first used.
static void atExit(void) {
#pragma omp target map(present, alloc : Kept)
  Kept += !omp_is_initial_device();
#pragma omp target exit data map(from : Kept)
  printf("at exit: %d\n", Kept);
}

int main(int Argc, char **Argv) {
  // NVIDIA's driver stops before the exit handlers that are older than it is.
  if (getenv("OFFLOAD_TEST_DEVICE"))
    EXPECT(omp_get_num_devices() > 0);
  atexit(atExit);
  expectOnDevice();
  Late = Argc > 2 && Argv[2][0] == 'l';
  if (Argc > 2 && !Late)
    EXPECT(omp_target_alloc(8, 0));
  for (int Round = 0; Round < 2; ++Round) {
    void *Library = dlopen(Argv[1], RTLD_NOW);
    EXPECT(Library);
    printf("%d devices\n", omp_get_num_devices());
    int (*Count)(void) = (int (*)(void))dlsym(Library, "count");
    void *Counter = dlsym(Library, "Counter");
    EXPECT(Count() == 11);
    EXPECT(Count() == 12 && isPresent(Counter));
    dlclose(Library);
    EXPECT(!isPresent(Counter));
  }
#pragma omp target enter data map(to : Kept)
  // CHECK: at exit: 2
}

#endif
