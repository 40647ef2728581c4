//===- Load.cpp - What a large job costs ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: load <job> <count> <image of one kernel> <the job's image>
// Prints, as JSON, the job's CPU time, the growth of the process, and the calls
// that this thread made to functions built with -finstrument-functions.
//
//===----------------------------------------------------------------------===//

#include "Client.h"

#include <cstring>
#include <ctime>
#include <sys/resource.h>

using namespace offload::test;

namespace {

thread_local uint64_t Calls;

ol_device_handle_t Device, Host;
ol_queue_handle_t Queue;
std::string Image;
int *Sum;

void expectValue(const void *Ptr, int Wanted) {
  int Value = 0;
  check(olMemcpy(Queue, &Value, Host, Ptr, Device, 4));
  check(olSyncQueue(Queue));
  if (Value != Wanted)
    quit(std::to_string(Value) + " is not " + std::to_string(Wanted));
}

/// Kernel number N of the image adds N + 1 to Sum.
ol_symbol_handle_t getKernel(ol_program_handle_t Program, int Number) {
  ol_symbol_handle_t Kernel = nullptr;
  check(olGetSymbol(Program, ("k" + std::to_string(Number)).c_str(),
                    OL_SYMBOL_KIND_KERNEL, &Kernel));
  return Kernel;
}

void launch(ol_queue_handle_t On, ol_symbol_handle_t Kernel) {
  check(olLaunchKernel(On, Device, Kernel, &Sum, sizeof(Sum), &OneItem));
}

/// All live at once, and freed while a queue is busy with them.
void allocations(int Count) {
  std::vector<void *> Live(Count);
  for (int I = 0; I < Count; ++I) {
    check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 256, &Live[I]));
    check(olMemFill(Queue, Live[I], 4, &I, 256));
  }
  for (int I = 0; I < Count; I += 97)
    expectValue(Live[I], I);
  for (void *Ptr : Live) {
    check(olMemFill(Queue, Ptr, 1, "", 4));
    check(olMemFree(Ptr));
  }
}

/// All live and busy at once. Each waits for the one before it, and frees
/// memory, which has to know of all that are busy.
void queues(int Count) {
  std::vector<ol_queue_handle_t> Live(Count);
  ol_event_handle_t Before = nullptr;
  check(olCreateEvent(Queue, &Before));
  for (int I = 0; I < Count; ++I) {
    void *Ptr = nullptr;
    check(olCreateQueue(Device, &Live[I]));
    check(olWaitEvents(Live[I], &Before, 1));
    check(olDestroyEvent(Before));
    check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 4, &Ptr));
    check(olMemFill(Live[I], Ptr, 4, &I, 4));
    check(olMemcpy(Live[I], Sum, Device, Ptr, Device, 4));
    check(olMemFree(Ptr));
    check(olCreateEvent(Live[I], &Before));
  }
  check(olSyncEvent(Before));
  expectValue(Sum, Count - 1);
  for (ol_queue_handle_t Made : Live)
    check(olDestroyQueue(Made));
}

void kernels(int Count) {
  ol_program_handle_t Program = loadProgram(Device, Image);
  for (int I = 0; I < Count; ++I)
    launch(Queue, getKernel(Program, I));
  expectValue(Sum, Count * (Count + 1) / 2);
  check(olDestroyProgram(Program));
}

ol_symbol_handle_t First;

void launches(int Count) {
  for (int I = 0; I < Count; ++I)
    launch(Queue, First);
  expectValue(Sum, Count);
}

void cycles(int Count) {
  for (int I = 0; I < Count; ++I) {
    ol_queue_handle_t Brief = nullptr;
    ol_event_handle_t Done = nullptr;
    ol_program_handle_t Program = loadProgram(Device, Image);
    check(olCreateQueue(Device, &Brief));
    launch(Brief, getKernel(Program, 0));
    check(olCreateEvent(Brief, &Done));
    check(olDestroyQueue(Brief));
    check(olDestroyProgram(Program));
    check(olSyncEvent(Done));
    check(olDestroyEvent(Done));
  }
  expectValue(Sum, Count);
}

const struct {
  const char *Name;
  void (*Run)(int Count);
} Jobs[] = {{"allocations", allocations},
            {"queues", queues},
            {"kernels", kernels},
            {"launches", launches},
            {"cycles", cycles}};

long getPeakBytes() {
  rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  return Usage.ru_maxrss << 10;
}

void measure(void (*Run)(int Count), int Count) {
  long Peak = getPeakBytes();
  clock_t Start = clock();
  Calls = 0;
  Run(Count);
  printf("{\"seconds\": %f, \"bytes\": %ld, \"calls\": %lu}\n",
         double(clock() - Start) / CLOCKS_PER_SEC, getPeakBytes() - Peak,
         Calls);
}

} // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __cyg_profile_func_enter(void *, void *) { ++Calls; }

int main(int Argc, char **Argv) {
  for (const auto &Job : Jobs) {
    if (Argc != 5 || strcmp(Argv[1], Job.Name) != 0)
      continue;
    check(olInit());
    Device = listDevices().front();
    Host = listDevices().back();
    check(olCreateQueue(Device, &Queue));
    check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 4,
                     reinterpret_cast<void **>(&Sum)));
    check(olMemFill(nullptr, Sum, 1, "", 4));
    Image = readFile(Argv[3]);
    First = getKernel(loadProgram(Device, Image), 0);
    // What the first use of anything costs is not the job's.
    Job.Run(1);
    check(olMemFill(nullptr, Sum, 1, "", 4));
    Image = readFile(Argv[4]);
    measure(Job.Run, std::stoi(Argv[2]));
    check(olShutDown());
    return 0;
  }
  quit("usage: load allocations|queues|kernels|launches|cycles <count> <image "
       "of one kernel> <image>");
}
