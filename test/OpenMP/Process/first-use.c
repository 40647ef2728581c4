// No driver starts before the first use of a device.
// RUN: %{clang} -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %{clang} %s -o %t && %{run} %t %t.so

// The same holds under an OMPT tool, and under a `requires` directive.
// libomp 22 tells the tool -1, which is omp_initial_device.
// RUN: %{clang} -DTOOL %s -o %t.tool && %t.tool %t.so | FileCheck %s
// CHECK-NOT: device
// CHECK: child offloads
// CHECK-NEXT: the host is device {{-?1}}
// CHECK-NEXT: device 0 is initialized
// CHECK-NEXT: parent offloads
// CHECK-NEXT: the host is device {{-?1}}
// CHECK-NEXT: device 0 is initialized
// RUN: %{clang} -DSHARED_MEMORY %s -o %t.shared
// RUN: env ZE_PORTABLE_STRICT=0 %t.shared

// Mandatory offloading only fails a program that offloads.
// RUN: env ZE_PORTABLE_PROFILE=b580 not %t.shared 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNSUITED
// UNSUITED: child offloads
// UNSUITED: OMP_TARGET_OFFLOAD is mandatory, but no device suits the program
// UNSUITED: requires unified_shared_memory

#ifdef SHARED_MEMORY
#pragma omp requires unified_shared_memory
#endif

#include "../Mapping/Inputs/Expect.h"

#ifdef LIBRARY

int RanOnDevice;

__attribute__((constructor)) static void offloadIfAsked(void) {
  if (!getenv("OFFLOAD_IN_CONSTRUCTOR"))
    return;
#pragma omp target map(from : RanOnDevice)
  RanOnDevice = !omp_is_initial_device();
}

#else

#include <dlfcn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef TOOL
#include <omp-tools.h>

static void onDevice(int Number, const char *Type, ompt_device_t *Device,
                     ompt_function_lookup_t LookUp, const char *Documentation) {
  printf("device %d is initialized\n", Number);
}

static int startTool(ompt_function_lookup_t LookUp, int Host,
                     ompt_data_t *Data) {
  printf("the host is device %d\n", Host);
  ((ompt_set_callback_t)LookUp("ompt_set_callback"))(
      ompt_callback_device_initialize, (ompt_callback_t)onDevice);
  return 1;
}

static void endTool(ompt_data_t *Data) {}

// NOLINTNEXTLINE(readability-identifier-naming): OpenMP fixes the name.
ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Name) {
  static ompt_start_tool_result_t Tool = {startTool, endTool};
  return &Tool;
}
#endif

/// Whether the loader or a driver is in the process.
static int hasDriver(void) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  EXPECT(Maps);
  int Found = 0;
  for (char Line[4096]; fgets(Line, sizeof(Line), Maps);)
    Found |= strstr(Line, "/libze_") != NULL;
  fclose(Maps);
  return Found;
}

int main(int Argc, char **Argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
#ifndef TOOL
  // With a tool this is a use, as libomp tells it the host's device number.
  int Threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : Threads)
  ++Threads;
  EXPECT(Threads == 2 && omp_is_initial_device());
#endif
  if (Argc > 1) {
    void *Library = dlopen(Argv[1], RTLD_NOW);
    EXPECT(Library && !dlclose(Library));
  }
  EXPECT(!hasDriver());

  if (fork() == 0) {
    puts("child offloads");
    expectOnDevice();
    EXPECT(hasDriver());
    return 0;
  }
  int Status;
  EXPECT(wait(&Status) > 0 && Status == 0 && !hasDriver());

  // A library's constructor starts the drivers under the dynamic linker's lock.
  puts("parent offloads");
  if (Argc > 1) {
    setenv("OFFLOAD_IN_CONSTRUCTOR", "1", 1);
    void *Library = dlopen(Argv[1], RTLD_NOW);
    EXPECT(Library && *(int *)dlsym(Library, "RanOnDevice"));
  }
  expectOnDevice();
}

#endif
