// A library that offloads can be opened, used and closed over and over, and
// leaves no descriptor, thread, mapping or heap memory behind.
// RUN: %{clang} -DLIBRARY -shared -fPIC %s -o %t.device.so
// RUN: %{host-cc} -DLIBRARY -shared -fPIC %s -o %t.host.so
// RUN: clang-22 %s -o %t
// RUN: %t %t.host.so
// RUN: env ZE_PORTABLE_STRICT=0 %t %t.device.so

#ifdef LIBRARY
#include <omp.h>

#pragma omp declare target
static int Calls;
#pragma omp end declare target

/// Returns 1 if it runs on a device, in a new copy of the library's image.
int countCall(void) {
  int Result = 0;
#pragma omp target map(from : Result)
  Result = omp_is_initial_device() ? 0 : ++Calls;
  return Result;
}
#else
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

static long countEntries(const char *Path) {
  long Count = 0;
  DIR *Folder = opendir(Path);
  while (readdir(Folder))
    ++Count;
  closedir(Folder);
  return Count;
}

static long countMappings(void) {
  long Count = 0;
  FILE *Maps = fopen("/proc/self/maps", "r");
  for (int Next; (Next = getc(Maps)) != EOF;)
    Count += Next == '\n';
  fclose(Maps);
  return Count;
}

enum { Cycles = 40, Kinds = 4 };

static void cycleAndMeasure(const char *Path, long Used[Kinds]) {
  for (int I = 0; I < Cycles; ++I) {
    void *Library = dlopen(Path, RTLD_NOW);
    if (!Library || ((int (*)(void))dlsym(Library, "countCall"))() != 1)
      puts("the library does not work"), exit(1);
    dlclose(Library);
  }
  Used[0] = countEntries("/proc/self/fd");
  Used[1] = countEntries("/proc/self/task");
  Used[2] = countMappings();
  Used[3] = mallinfo2().uordblks;
}

int main(int Argc, char **Argv) {
  const char *Names[Kinds] = {"descriptors", "threads", "mappings", "bytes"};
  // The C library's heap varies a little, and so may its mappings.
  const long Slack[Kinds] = {0, 0, Cycles / 4, Cycles * 200};
  long Before[Kinds], After[Kinds];
  cycleAndMeasure(Argv[1], Before);
  cycleAndMeasure(Argv[1], After);
  int Leaks = 0;
  for (int I = 0; I < Kinds; ++I) {
    printf("%s: %ld, then %ld\n", Names[I], Before[I], After[I]);
    Leaks += After[I] > Before[I] + Slack[I];
  }
  return Leaks;
}
#endif
