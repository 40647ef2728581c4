// Runs a region, and prints the path of the library that ran it.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): glibc's switch.
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
  int Ran = 0;
#pragma omp target map(from : Ran)
  Ran = 1;
  Dl_info Library;
  dladdr(dlsym(RTLD_DEFAULT, "__tgt_target_kernel"), &Library);
  puts(Library.dli_fname);
  return !Ran;
}
