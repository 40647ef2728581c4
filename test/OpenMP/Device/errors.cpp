// What stops a kernel is named, with its remedy.
// RUN: %{c++} -O2 %s -o %t

// RUN: %{run} --fails --check=ASSERT %t assert
// ASSERT: errors.cpp:{{[0-9]+}}: {{.*}}Assertion `I != 77' failed
// ASSERT-NOT: Assertion

// The other threads wait for the one that failed.
// RUN: %{run} --fails --check=BARRIER %t barrier
// BARRIER: Assertion `omp_get_thread_num() > 63' failed

// RUN: %{run} --fails --check=TRAP %t trap
// TRAP: __builtin_trap was called

// RUN: %{run} --fails --check=AT %t at
// AT: std::out_of_range was thrown: array::at: __n (which is 2) >= _Nm (which is 2)

// RUN: %{run} --fails --check=OPTIONAL %t optional
// OPTIONAL: std::bad_optional_access was thrown

// RUN: %{run} --fails --check=VARIANT %t variant
// VARIANT: std::bad_variant_access was thrown

// RUN: %{run} --fails --check=NEW LIBOMPTARGET_HEAP_SIZE=1M %t new
// NEW: the device heap of 1048576 bytes has no room for 2000000 bytes for new; raise LIBOMPTARGET_HEAP_SIZE
// RUN: %{run} LIBOMPTARGET_HEAP_SIZE=3M %t new

// RUN: %{run} --check=MALLOC LIBOMPTARGET_HEAP_SIZE=1M %t malloc
// MALLOC-DAG: LIBOMPTARGET_HEAP_SIZE
// MALLOC-DAG: malloc failed, then worked

// RUN: %{run} --fails --check=FREE %t free
// FREE: device code frees or resizes memory that is not from its heap

// RUN: %{run} --fails --check=STACK LIBOMPTARGET_STACK_SIZE=16K %t stack
// STACK: a thread needs 400000 bytes of stack for variables that other threads see, and has 16384; raise LIBOMPTARGET_STACK_SIZE
// RUN: %{run} %t stack

// The team's other threads must not go on without the memory.
// RUN: %{run} --fails --check=NEW LIBOMPTARGET_HEAP_SIZE=1M %t team-new

// RUN: %{run} --fails --check=DIRECTIVE %t directive
// DIRECTIVE-DAG: OpenMP warning: careful
// DIRECTIVE-DAG: error directive: too late

#include <array>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
#include <optional>
#include <string_view>
#include <variant>

int main(int Count, char **Arguments) {
  std::string_view Case = Arguments[1];
  int Result = 0;
  if (Case == "assert") {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < 1000; ++I)
      assert(I != 77);
  } else if (Case == "barrier") {
#pragma omp target parallel num_threads(128) map(Result)
    {
      assert(omp_get_thread_num() > 63);
      if (omp_get_thread_num() == 0)
        __atomic_store_n(&Result, 1, __ATOMIC_RELEASE);
      while (!__atomic_load_n(&Result, __ATOMIC_ACQUIRE))
        ;
    }
  } else if (Case == "trap") {
#pragma omp target
    __builtin_trap();
  } else if (Case == "at") {
#pragma omp target map(Result)
    Result = std::array<int, 2>{}.at(Count);
  } else if (Case == "optional") {
#pragma omp target map(Result)
    Result = (Count > 2 ? std::optional(1) : std::nullopt).value();
  } else if (Case == "variant") {
#pragma omp target map(Result)
    Result = std::get<short>(std::variant<int, short>(Count));
  } else if (Case == "new") {
#pragma omp target
    delete[] new volatile char[1000000L * Count]();
  } else if (Case == "team-new") {
#pragma omp target map(Result)
    for (int Round = 0; Round < Count; ++Round) {
      char *Bytes = new char[Round ? 1000000L * Count : 100];
#pragma omp parallel for
      for (int I = 0; I < 100; ++I)
        Bytes[I] = char(I);
      Result += Bytes[Count];
      delete[] Bytes;
    }
  } else if (Case == "malloc") {
#pragma omp target
    {
      void *Large = malloc(1000000L * Count), *Small = malloc(Count);
      printf("malloc %s, then %s\n", Large ? "worked" : "failed",
             Small ? "worked" : "failed");
      free(Large);
      free(Small);
    }
  } else if (Case == "free") {
    auto *Bytes = static_cast<char *>(calloc(Count, 1));
#pragma omp target map(Bytes[0 : Count])
    free(Bytes);
  } else if (Case == "stack") {
#pragma omp target map(Result)
    {
      int Shared[100000];
#pragma omp parallel for
      for (int I = 0; I < 10000; ++I)
        Shared[I] = I;
      Result = Shared[4000L * Count] - 8000;
    }
  } else if (Case == "directive") {
#pragma omp target
    {
#pragma omp error at(execution) severity(warning) message("careful")
#pragma omp error at(execution) severity(fatal) message("too late")
    }
  }
  return Result;
}
