// A variable that several libraries define has one value, as on the host.
// RUN: %{c++} -DLIBRARY=first -shared -fPIC %s -o %t.first.so
// RUN: %{clang++} -DLIBRARY=second -shared -fPIC %s -o %t.second.so
// RUN: %{clang++} -O2 %s %t.first.so -o %t
// RUN: %{run} --check=CHECK %t %t.second.so
// CHECK-NOT: warning
// CHECK: destroyed
// CHECK-NOT: destroyed

// The host plugin's images do not pass through our link step.
// RUN: %{host-c++} -DLIBRARY=first -shared -fPIC %s -o %t.host.so
// RUN: %{host-c++} %s %t.host.so -o %t.host
// RUN: not %t.host 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: warning: several libraries have their own '{{.*}}' {{.*}} on device 0

#include "Inputs/Expect.h"

#include <dlfcn.h>
#include <initializer_list>

#pragma omp begin declare target
inline int Inline = 1;
int Strong[2] = {0, 1};
template <typename T> struct Registry {
  static inline T Count = 1;
};
struct Object {
  Object() : Value(omp_get_num_threads()) {}
  ~Object() {
    if (!omp_is_initial_device())
      printf("destroyed\n");
  }
  int Value;
};
inline Object Constructed;
inline int &getLocal() {
  static int Local = omp_get_num_threads();
  return Local;
}
inline int Indirect = 1;
static int *const Addresses[] = {nullptr, &Indirect};
static int Private = 1;
#ifdef LIBRARY
__attribute__((weak)) int Overridden = -1;
#else
#define LIBRARY advance
#define IS_PROGRAM
int Overridden = 1;
#endif
#pragma omp end declare target

/// Adds 1 to each variable. Returns their old values, as the digits of a number.
extern "C" long LIBRARY() {
  long Digits = 0;
  int One = 1;
#pragma omp target map(Digits)
  for (int *Next :
       {&Inline, &Strong[1], &Registry<int>::Count, &Constructed.Value,
        &getLocal(), Addresses[One], &Overridden, &Private})
    Digits = Digits * 10 + (*Next)++;
  return Digits;
}

#ifdef IS_PROGRAM

extern "C" long first();

int main(int, char **Argv) {
  EXPECT(first() == 11111111);
  EXPECT(advance() == 22222221);
  for (int Round = 0; Round < 2; ++Round) {
    void *Second = dlopen(Argv[1], RTLD_NOW);
    EXPECT(Second);
    auto *Advance = reinterpret_cast<long (*)()>(dlsym(Second, "second"));
    EXPECT(Advance() == 33333331 + 11111110 * Round);
    dlclose(Second);
  }
  Inline = 9;
#pragma omp target update to(Inline) from(Strong)
  EXPECT(Strong[1] == 5 && first() == 95555552);
}

#endif
