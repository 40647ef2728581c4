// The constructor of a library offloads inside dlopen, after another thread has
// reached a region for which it must start the drivers or load that library.
// RUN: %{clang} -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %{clang} -rdynamic %s -o %t
// RUN: %{run} %t %t.so
// RUN: %{run} %t %t.so started

#include "../Mapping/Inputs/Expect.h"

#ifdef LIBRARY

void letOtherThreadBlock(void);

__attribute__((constructor)) static void offload(void) {
  letOtherThreadBlock();
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  EXPECT(!OnHost);
}

#else

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static pthread_t Other;

static void *work(void *Unused) {
  expectOnDevice();
  return NULL;
}

void letOtherThreadBlock(void) {
  EXPECT(!pthread_create(&Other, NULL, work, NULL));
  // The result must be the same if the thread is slower than this.
  usleep(300000);
}

int main(int Argc, char **Argv) {
  // The alarm only tells a hang from a busy machine.
  alarm(120);
  if (Argc > 2)
    expectOnDevice();
  EXPECT(dlopen(Argv[1], RTLD_NOW));
  pthread_join(Other, NULL);
}

#endif
