// The threads of the runtime, the tracer and the driver take none of the
// program's signals, and may run on all CPUs of the process, but on no others.
// RUN: %{cc} -I%{llvm}/include/offload %s -o %t -lLLVMOffload
// RUN: %{run} --also=not-strict LIBOFFLOAD_SUMMARY=1 %t first-thread
// RUN: %{run} --also=not-strict %t second-thread
// RUN: %{run} OMP_PROC_BIND=true %t openmp
// RUN: %{run} %t confined

// libgomp binds the first thread before any of our code runs.
// RUN: clang-22 -I%{llvm}/include/offload %s -o %t.gnu -L%{build}/lib \
// RUN:   -Wl,-rpath,%{build}/lib -lLLVMOffload -l:libgomp.so.1
// RUN: %{run} OMP_PROC_BIND=true %t.gnu openmp

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <stdbool.h>

#include <OffloadAPI.h>

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cpu_set_t Given;
static pid_t Worker;

static void require(int Holds, const char *What) {
  if (!Holds)
    printf("%s\n", What), exit(1);
}

static cpu_set_t getCPUs(pid_t Thread) {
  cpu_set_t CPUs = {0};
  sched_getaffinity(Thread, sizeof(CPUs), &CPUs);
  return CPUs;
}

static void bindToOneCPU(void) {
  cpu_set_t One = {0};
  CPU_SET(sched_getcpu(), &One);
  sched_setaffinity(0, sizeof(One), &One);
}

static bool takeFirst(ol_device_handle_t Device, void *Out) {
  *(ol_device_handle_t *)Out = Device;
  return false;
}

static void doNothing(void *Unused) {}

/// Does what starts threads, and checks that this thread is left as it was.
static void *useDevice(void *Bind) {
  Worker = gettid();
  if (Bind)
    bindToOneCPU();
  cpu_set_t Before = getCPUs(0);
  ol_device_handle_t Device;
  ol_queue_handle_t Queue;
  void *Block;
  require(!olInit() && !olIterateDevices(takeFirst, &Device) &&
              !olCreateQueue(Device, &Queue) &&
              !olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 20 << 20, &Block) &&
              !olLaunchHostFunction(Queue, doNothing, NULL) &&
              !olMemFill(Queue, Block, 1, "", 1 << 12) && !olSyncQueue(Queue) &&
              !olMemFree(Block),
          "a call failed");
#ifdef _OPENMP
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 1000; ++I)
    ;
#endif

  ol_device_type_t Type;
  uint32_t Units;
  olGetDeviceInfo(Device, OL_DEVICE_INFO_TYPE, sizeof(Type), &Type);
  olGetDeviceInfo(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS, 4, &Units);
  require(Type != OL_DEVICE_TYPE_CPU || Units == CPU_COUNT(&Given),
          "the device does not have the CPUs of the process");
  cpu_set_t After = getCPUs(0);
  sigset_t Blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &Blocked);
  require(CPU_EQUAL(&Before, &After) && !sigismember(&Blocked, SIGTERM),
          "the calling thread has changed");
  return NULL;
}

static void checkThread(pid_t Thread) {
  char Line[200];
  snprintf(Line, sizeof(Line), "/proc/self/task/%d/status", Thread);
  FILE *Status = fopen(Line, "r");
  unsigned long Blocked = -1;
  while (Status && fgets(Line, sizeof(Line), Status))
    if (!strncmp(Line, "SigBlk:", 7))
      Blocked = strtoul(Line + 7, NULL, 16);
  int Signals[] = {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGUSR1, SIGRTMIN};
  for (int I = 0; I < 6; ++I)
    require(Blocked >> (Signals[I] - 1) & 1, "a thread takes a signal");
  // A thread that has just ended has no CPUs.
  cpu_set_t CPUs = getCPUs(Thread);
  require(!CPU_COUNT(&CPUs) || CPU_EQUAL(&CPUs, &Given),
          "a thread has other CPUs than the process");
}

int main(int Argc, char **Argv) {
  // The parent is not bound, unless this process has confined itself.
  Given = getCPUs(Argc > 2 ? 0 : getppid());
  if (!strcmp(Argv[1], "confined") && Argc == 2) {
    bindToOneCPU();
    execl(Argv[0], Argv[0], "confined", "now", NULL);
  } else if (!strcmp(Argv[1], "second-thread")) {
    pthread_t Thread;
    pthread_create(&Thread, NULL, useDevice, &Thread);
    pthread_join(Thread, NULL);
  } else if (!strcmp(Argv[1], "openmp")) {
#pragma omp parallel num_threads(1)
    useDevice(NULL);
  } else {
    useDevice(Argv);
  }

  int Others = 0;
  DIR *Threads = opendir("/proc/self/task");
  for (struct dirent *Entry; (Entry = readdir(Threads));) {
    pid_t Thread = (pid_t)strtol(Entry->d_name, NULL, 10);
    if (Thread && Thread != getpid() && Thread != Worker)
      ++Others, checkThread(Thread);
  }
  require(Others > 0, "no thread was started");
}
