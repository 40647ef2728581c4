// While a region runs on the host plugin, other threads can still allocate,
// free and run regions.
// RUN: %{host-cc} %s -o %t && %t

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum { Idle, Running, Released };
static atomic_int State;
static char Large[4 << 20];

int main(void) {
  // The alarm only tells a hang from a busy machine.
  alarm(60);
  uintptr_t Address = (uintptr_t)&State;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target
    {
      atomic_int *Shared = (atomic_int *)Address;
      for (*Shared = Running; atomic_load(Shared) != Released;)
        sched_yield();
    }
  } else {
    while (State != Running)
      sched_yield();
    omp_target_free(omp_target_alloc(sizeof(Large), 0), 0);
#pragma omp target map(Large)
    Large[0] = 1;
    State = Released;
  }
  return Large[0] != 1;
}
