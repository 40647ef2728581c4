//===- OpenMPOverhead.c - The host's cost of OpenMP offloading ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For the host plugin. It runs itself on our libomptarget and on LLVM's in
// turn, and exits with 1 if any result is wrong.
//
//===----------------------------------------------------------------------===//

// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(Cond)                                                            \
  do {                                                                         \
    if (!(Cond)) {                                                             \
      fprintf(stderr, "%s: not true: %s\n", __func__, #Cond);                  \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

static double now(void) {
  struct timespec T;
  clock_gettime(CLOCK_MONOTONIC, &T);
  return T.tv_sec * 1e9 + T.tv_nsec;
}

/// One small mapped object, padded so that neighbours are not adjacent.
typedef struct {
  int V[4], Gap[4];
} Cell;

// Each benchmark does N operations and returns the nanoseconds they took.

static double emptyRegion(int N, int Unused) {
  double Start = now();
  for (int I = 0; I < N; ++I) {
#pragma omp target
    {
    }
  }
  return now() - Start;
}

#define EACH1(F, P) F(P)
#define EACH8(F, P)                                                            \
  F(P##0) F(P##1) F(P##2) F(P##3) F(P##4) F(P##5) F(P##6) F(P##7)
#define EACH32(F, P) EACH8(F, P##0) EACH8(F, P##1) EACH8(F, P##2) EACH8(F, P##3)
#define DECLARE(A) int A[4] = {0};
// NOLINTNEXTLINE(bugprone-macro-parentheses): A is a name.
#define MAP(A) map(tofrom : A)
#define BUMP(A) ++(A)[3];
#define VERIFY(A) CHECK((A)[3] == N);
#define PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define PRAGMA(...) PRAGMA_TEXT(__VA_ARGS__)

/// Every map is allocated, copied in, copied out and freed on each region.
#define DEFINE_MAPS(Count)                                                     \
  static double maps##Count(int N, int Unused) {                               \
    EACH##Count(DECLARE, A) double Start = now();                              \
    for (int I = 0; I < N; ++I) {                                              \
      PRAGMA(omp target EACH##Count(MAP, A)) { EACH##Count(BUMP, A) }          \
    }                                                                          \
    double Time = now() - Start;                                               \
    EACH##Count(VERIFY, A) return Time;                                        \
  }
DEFINE_MAPS(1)
DEFINE_MAPS(8)
DEFINE_MAPS(32)

static Cell *enterCells(int Live) {
  Cell *Cells = calloc(Live, sizeof(Cell));
  for (int I = 0; I < Live; ++I) {
    int *P = Cells[I].V;
#pragma omp target enter data map(to : P[0 : 4])
  }
  return Cells;
}

/// Returns the sum of the device's counters.
static long exitCells(Cell *Cells, int Live) {
  long Sum = 0;
  for (int I = 0; I < Live; ++I) {
    int *P = Cells[I].V;
    CHECK(P[0] == 0); // Or the device shares our memory and nothing was mapped.
#pragma omp target exit data map(from : P[0 : 4])
    Sum += P[0];
  }
  free(Cells);
  return Sum;
}

static int scatter(int I, int Live) { return I * 2654435761u % Live; }

static double isPresent(int N, int Live) {
  Cell *Cells = enterCells(Live);
  int Device = omp_get_default_device(), Hits = 0;
  double Start = now();
  for (int I = 0; I < N; ++I)
    Hits += omp_target_is_present(Cells[scatter(I, Live)].V, Device) != 0;
  double Time = now() - Start;
  CHECK(Hits == N);
  exitCells(Cells, Live);
  return Time;
}

static double presentRegion(int N, int Live) {
  Cell *Cells = enterCells(Live);
  double Start = now();
  for (int I = 0; I < N; ++I) {
    int *P = Cells[scatter(I, Live)].V;
#pragma omp target map(tofrom : P[0 : 4])
    ++P[0];
  }
  double Time = now() - Start;
  CHECK(exitCells(Cells, Live) == N);
  return Time;
}

/// One operation is an update to the device and an update back.
static double update(int N, int Words) {
  int *P = calloc(Words, sizeof(int));
#pragma omp target enter data map(to : P[0 : Words])
  double Start = now();
  for (int I = 1; I <= N; ++I) {
    P[Words - 1] = I;
#pragma omp target update to(P[0 : Words])
    P[Words - 1] = 0;
#pragma omp target update from(P[0 : Words])
    CHECK(P[Words - 1] == I);
  }
  double Time = now() - Start;
#pragma omp target exit data map(delete : P[0 : Words])
  free(P);
  return Time;
}

/// Regions ordered by `depend`, dealt out over independent chains.
static double nowaitChains(int N, int Chains) {
  Cell *Cells = enterCells(Chains);
  double Start = now();
  for (int I = 0; I < N; ++I) {
    int *P = Cells[I % Chains].V, Turn = I / Chains;
#pragma omp target nowait depend(inout : P[0]) map(tofrom : P[0 : 4])
    P[0] += P[0] == Turn; // Counts only if the chain ran in order.
  }
#pragma omp taskwait
  double Time = now() - Start;
  CHECK(exitCells(Cells, Chains) == N);
  return Time;
}

static void *maps1Thread(void *N) { return maps1(*(int *)N, 0), NULL; }

/// Wall time per region, with the N regions shared among the threads.
static double hostThreads(int N, int Count) {
  pthread_t Threads[8];
  int Share = N / Count;
  double Start = now();
  for (int I = 0; I < Count; ++I)
    CHECK(pthread_create(&Threads[I], NULL, maps1Thread, &Share) == 0);
  for (int I = 0; I < Count; ++I)
    pthread_join(Threads[I], NULL);
  return now() - Start;
}

typedef struct {
  const char *Name;
  double (*Run)(int N, int Parameter);
  int Parameter, N;
} Benchmark;

static const Benchmark Benchmarks[] = {
    {"empty_region", emptyRegion, 0, 20000},
    {"maps_1", maps1, 0, 20000},
    {"maps_8", maps8, 0, 4000},
    {"maps_32", maps32, 0, 1000},
    {"is_present_10", isPresent, 10, 200000},
    {"is_present_1k", isPresent, 1000, 200000},
    {"is_present_100k", isPresent, 100000, 200000},
    {"present_region_10", presentRegion, 10, 20000},
    {"present_region_1k", presentRegion, 1000, 20000},
    {"present_region_100k", presentRegion, 100000, 20000},
    {"update_pair_16B", update, 4, 20000},
    {"update_pair_1MiB", update, 1 << 18, 200},
    {"nowait_chain_1", nowaitChains, 1, 2000},
    {"nowait_chain_8", nowaitChains, 8, 2000},
    {"threads_1", hostThreads, 1, 80000},
    {"threads_2", hostThreads, 2, 80000},
    {"threads_8", hostThreads, 8, 80000},
};

enum { NumBenchmarks = sizeof(Benchmarks) / sizeof(*Benchmarks), Rounds = 7 };

/// Prints the nanoseconds of one operation, and the library that took them.
static void runHere(const Benchmark *Work, int N) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  CHECK(!OnHost);
  Dl_info Library;
  CHECK(dladdr(dlsym(RTLD_DEFAULT, "__tgt_target_kernel"), &Library));
  printf("%s %.1f ns on %s\n", Work->Name, Work->Run(N, Work->Parameter) / N,
         Library.dli_fname);
}

/// One sample from a new process, on the library in \p Folder.
static double runOn(const char *Folder, const Benchmark *Work, int N) {
  char Count[16], Library[4096];
  snprintf(Count, sizeof(Count), "%d", N);
  // The folder goes first, and only for this child.
  const char *Given = getenv("LD_LIBRARY_PATH");
  char *Path;
  CHECK(asprintf(&Path, "%s%s%s", Folder, Given ? ":" : "",
                 Given ? Given : "") > 0);
  CHECK(setenv("LD_LIBRARY_PATH", Path, 1) == 0);

  int Pipe[2], Status;
  pid_t Child;
  posix_spawn_file_actions_t Actions;
  char *Arguments[] = {program_invocation_name, (char *)Work->Name, Count,
                       NULL};
  CHECK(pipe(Pipe) == 0 && posix_spawn_file_actions_init(&Actions) == 0 &&
        posix_spawn_file_actions_adddup2(&Actions, Pipe[1], 1) == 0);
  CHECK(posix_spawn(&Child, "/proc/self/exe", &Actions, NULL, Arguments,
                    environ) == 0);
  posix_spawn_file_actions_destroy(&Actions);
  CHECK(Given ? setenv("LD_LIBRARY_PATH", Path + strlen(Folder) + 1, 1) == 0
              : unsetenv("LD_LIBRARY_PATH") == 0);
  free(Path);
  close(Pipe[1]);
  FILE *Output = fdopen(Pipe[0], "r");
  char Time[32];
  CHECK(fscanf(Output, "%*s %31s ns on %4095[^\n]", Time, Library) == 2);
  fclose(Output);
  CHECK(waitpid(Child, &Status, 0) == Child && Status == 0);
  CHECK(strncmp(Library, Folder, strlen(Folder)) == 0);
  return strtod(Time, NULL);
}

static int ascending(const void *A, const void *B) {
  return (*(const double *)A > *(const double *)B) -
         (*(const double *)A < *(const double *)B);
}

static void compare(int Quick) {
  char Ours[4096] = {0};
  CHECK(readlink("/proc/self/exe", Ours, sizeof(Ours) - 8) > 0);
  memcpy(strrchr(Ours, '/'), "/../lib", 8);
  const char *Folders[] = {Ours, LLVM_LIBRARY_DIR};
  if (access(LLVM_LIBRARY_DIR "/libomptarget.so", F_OK) != 0) {
    printf("Nothing to compare with: %s has no libomptarget\n", Folders[1]);
    return;
  }

  int Samples = Quick ? 1 : Rounds;
  printf("Nanoseconds for one operation, the least of %d rounds\n"
         "%-20s %10s %10s %8s  %s\n",
         Samples, "", "ours", "LLVM's", "speed", "within a round");
  for (const Benchmark *Work = Benchmarks; Work < Benchmarks + NumBenchmarks;
       ++Work) {
    if (Quick && Work->Run != maps32)
      continue;
    double Times[2][Rounds], Speeds[Rounds];
    for (int Round = 0; Round < Samples; ++Round) {
      for (int Turn = Round; Turn < Round + 2; ++Turn)
        Times[Turn % 2][Round] =
            runOn(Folders[Turn % 2], Work, Quick ? 10 : Work->N);
      Speeds[Round] = Times[1][Round] / Times[0][Round];
    }
    qsort(Times[0], Samples, sizeof(double), ascending);
    qsort(Times[1], Samples, sizeof(double), ascending);
    qsort(Speeds, Samples, sizeof(double), ascending);
    printf("%-20s %10.1f %10.1f %6.2f x  %.2f to %.2f\n", Work->Name,
           Times[0][0], Times[1][0], Times[1][0] / Times[0][0], Speeds[0],
           Speeds[Samples - 1]);
    fflush(stdout);
  }
}

int main(int Argc, char **Argv) {
  if (Argc == 1 || (Argc == 2 && strcmp(Argv[1], "--quick") == 0)) {
    compare(Argc == 2);
    return 0;
  }
  if (strcmp(Argv[1], "--version") == 0) {
    puts("benchmark-openmp-overhead " OFFLOAD_VERSION);
    return 0;
  }
  int N = Argc == 3 ? strtol(Argv[2], NULL, 10) : 0;
  for (int I = 0; I < NumBenchmarks && N > 0; ++I)
    if (strcmp(Argv[1], Benchmarks[I].Name) == 0) {
      runHere(&Benchmarks[I], N);
      return 0;
    }

  int Asked = strcmp(Argv[1], "--help") == 0 || strcmp(Argv[1], "-h") == 0;
  FILE *To = Asked ? stdout : stderr;
  fputs("usage: benchmark-openmp-overhead [--quick | NAME COUNT]\n"
        "Times the host's share of OpenMP constructs, on our libomptarget and "
        "on LLVM's.\n"
        "  --quick     one comparison, too short to measure\n"
        "  NAME COUNT  one round of COUNT operations, on the library that "
        "LD_LIBRARY_PATH\n"
        "              selects, for a profiler. The names:\n",
        To);
  for (int I = 0; I < NumBenchmarks; ++I)
    fprintf(To, "                %s\n", Benchmarks[I].Name);
  return !Asked;
}
