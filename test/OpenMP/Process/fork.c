// A child can exit whenever it was forked: while another thread starts the
// driver, builds the program, or holds the locks of the runtime.
// DEFINE: %{ol} = -I%{root}/include -I%{llvm}/include/offload -lLLVMOffload
// RUN: %{cc} %s -o %t %{ol}
// RUN: %{run} --also=not-strict LIBOFFLOAD_LEVEL_ZERO_CACHE=0 %t
// RUN: %{run} LIBOFFLOAD_TRACE_FILE=%t.json %t
// RUN: %{host-cc} %s -o %t.host %{ol} && %t.host

#include <offload/OffloadExtensions.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int Data[8][16];
static atomic_int Rounds, Stop;
static _Atomic(void *) Kept;

/// Stands for the destructors of a program that also uses liboffload.
static void releaseAtExit(void) {
  if (Kept && (olMemFree(Kept) || olShutDown()))
    _exit(2);
}

static void *work(void *Unused) {
  ol_device_handle_t Host;
  void *Block;
  if (olInit() || olxGetHostDevice(&Host) ||
      olMemAlloc(Host, OL_ALLOC_TYPE_HOST, 64, &Block))
    exit(3);
  Kept = Block;
  for (; !Stop; ++Rounds) {
#pragma omp target data map(alloc : Data[0], Data[2], Data[4], Data[6])
    if (Rounds % 8 == 0) {
#pragma omp target map(Data[2])
      ++Data[2][0];
    }
    if (olMemAlloc(Host, OL_ALLOC_TYPE_HOST, 2 << 20, &Block) ||
        olMemFree(Block))
      exit(3);
  }
  return NULL;
}

int main(void) {
  atexit(releaseAtExit);
  pthread_t Thread;
  pthread_create(&Thread, NULL, work, NULL);
  for (int Left = 100, Status; Left > 0; Left -= Rounds > 0) {
    if (fork() == 0) {
      // The alarm only tells a hang from a busy machine.
      alarm(60);
      exit(0);
    }
    if (wait(&Status) < 0 || Status != 0) {
      printf("a child ended with the wait status %d\n", Status);
      return 1;
    }
  }
  Stop = 1;
  pthread_join(Thread, NULL);
}
