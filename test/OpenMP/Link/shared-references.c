// Device code reaches a shared library's variable through a pointer, if that is
// a `link` variable or if the program requires unified shared memory.
// REQUIRES: system_memory
//
// RUN: %{clang} -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %{clang} %s %t.so -o %t
// RUN: %{run} %t
//
// RUN: echo '{ global: Linked; Plain; sum; local: *; };' > %t.map
// RUN: %{clang} -DLIBRARY -shared -fPIC %s -Wl,--version-script=%t.map -o %t.so
// RUN: not %{clang} %s %t.so -o %t 2>&1 | FileCheck %s
// CHECK: cannot use this link's 'Linked'; let the library export 'Linked_decl_tgt_ref_ptr'

#pragma omp requires unified_shared_memory

extern int Linked;
#pragma omp declare target link(Linked)
#pragma omp begin declare target
extern int Plain;
int sum(void);
#pragma omp end declare target

#ifdef LIBRARY
int Linked;
#pragma omp begin declare target
int Plain;
int sum(void) { return Linked + Plain; }
#pragma omp end declare target
#else
int main(void) {
  int Result = 0;
  Linked = 1;
  Plain = 20;
#pragma omp target map(Result, Linked)
  Result = sum() + 100 * Plain++;
  return Result != 2021 || Plain != 21;
}
#endif
