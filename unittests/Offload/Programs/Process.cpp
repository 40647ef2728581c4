//===- Process.cpp - The API at every stage of a process ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: process <Importer.spv> <Library.spv> [--simulated <case>...]
// Runs each case as a process of its own, which must print "ok" and exit with
// 0. A simulated device takes commands but runs none, so its results are not
// read.
//
//===----------------------------------------------------------------------===//

#include "Client.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace offload::test;

namespace {

char **Arguments;
bool Simulated;

/// Has nothing to destroy, so that it lasts through every exit handler.
struct Job {
  void start() {
    check(olInit());
    Device = listDevices().front();
    Host = listDevices().back();
    Library = loadProgram(Device, readFile(Arguments[2]));
    Program = loadProgram(Device, readFile(Arguments[1]));
    check(olGetSymbol(Program, "useLibrary", OL_SYMBOL_KIND_KERNEL, &Kernel));
    check(olCreateQueue(Device, &Queue));
    // Too large for the pool of small blocks.
    check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 4 << 20, &Data));
    check(olMemFill(Queue, Data, 1, "", 4));
    launch(100);
    check(olCreateEvent(Queue, &Event));
  }
  void launch(int Times) {
    for (Launches += Times; Times > 0; --Times)
      check(
          olLaunchKernel(Queue, Device, Kernel, &Data, sizeof(Data), &OneItem));
  }
  void verify() {
    int Value = 0;
    launch(1);
    check(olSyncQueue(Queue));
    check(olMemcpy(nullptr, &Value, Host, Data, Device, 4));
    if (Value != 40 * Launches && !Simulated)
      quit("wrong result " + std::to_string(Value));
  }
  void release() {
    check(olMemFree(Data));
    check(olDestroyEvent(Event));
    check(olDestroyQueue(Queue));
    check(olDestroyProgram(Program));
    check(olDestroyProgram(Library));
    check(olShutDown());
  }

  ol_device_handle_t Device, Host;
  ol_program_handle_t Library, Program;
  ol_symbol_handle_t Kernel;
  ol_queue_handle_t Queue;
  ol_event_handle_t Event;
  void *Data;
  int Launches;
} Work;

void ok() {
  puts("ok");
  fflush(stdout);
}

/// What is older than the driver may outlive it, and so may only release.
void release() {
  Work.release();
  ok();
}

void finish() {
  Work.verify();
  release();
}

struct Finisher {
  void (*Call)();
  ~Finisher() { Call(); }
};

void (*AtUnload)() = nullptr;
[[gnu::destructor]] void unload() {
  if (AtUnload)
    AtUnload();
}

void waitForEver(void *) {
  while (true)
    pause();
}

void expectSuccess(pid_t Child) {
  int Status = 0;
  waitpid(Child, &Status, 0);
  if (Status != 0)
    quit("a process ended with the wait status " + std::to_string(Status));
}

void startFromManyThreads() {
  std::jthread Threads[6];
  for (std::jthread &Thread : Threads)
    Thread = std::jthread([] {
      for (int Round = 0; Round < 10; ++Round) {
        void *Ptr = nullptr;
        check(olInit());
        ol_device_handle_t Device = listDevices().front();
        check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 64, &Ptr));
        check(olMemFill(nullptr, Ptr, 1, "x", 64));
        check(olShutDown());
      }
    });
}

/// No driver works in the child, and the queues' threads are not there.
void forkWithWorkQueued() {
  Work.start();
  check(
      olLaunchHostFunction(Work.Queue, [](void *) { usleep(20000); }, nullptr));
  pid_t Child = fork();
  if (Child == 0) {
    alarm(60);
    void *Ptr = nullptr;
    for (ol_result_t Result :
         {olSyncQueue(Work.Queue), olMemFill(nullptr, Work.Data, 1, "", 4),
          olMemAlloc(Work.Device, OL_ALLOC_TYPE_DEVICE, 4, &Ptr), olInit()})
      if (!Result || !strstr(Result->Details, "fork"))
        quit("a call in a forked child was not refused");
    check(olShutDown());
    // It inherits no thread for a sanitizer to stop.
    _Exit(0);
  }
  expectSuccess(Child);
  finish();
}

/// No driver has started, but the child would wait for the queue's thread.
void forkAfterUseOfAHostQueue() {
  check(olInit());
  check(olxGetHostDevice(&Work.Host));
  check(olCreateQueue(Work.Host, &Work.Queue));
  check(olLaunchHostFunction(Work.Queue, [](void *) {}, nullptr));
  check(olSyncQueue(Work.Queue));
  pid_t Child = fork();
  if (Child == 0) {
    ol_result_t Result =
        olLaunchHostFunction(Work.Queue, [](void *) {}, nullptr);
    if (!Result || !strstr(Result->Details, "fork"))
      quit("a command that can never run was not refused");
    check(olShutDown());
    _Exit(0);
  }
  expectSuccess(Child);

  // The threads end with the library, so a later child can start it anew.
  check(olShutDown());
  Child = fork();
  if (Child)
    return expectSuccess(Child);
  Work.start(), finish();
}

const struct {
  const char *Name;
  void (*Run)();
} Cases[] = {
    {"atexit-after-init", [] { Work.start(), atexit(finish); }},
    {"atexit-before-init", [] { atexit(release), Work.start(); }},
    {"static-after-init",
     [] {
       Work.start();
       static Finisher Last{finish};
     }},
    {"static-before-init",
     [] {
       static Finisher Last{release};
       Work.start();
     }},
    {"thread-local",
     [] {
       std::jthread([] {
         thread_local Finisher Last{finish};
         Work.start();
       });
     }},
    {"elf-destructor", [] { Work.start(), AtUnload = release; }},
    {"first-use-at-exit", [] { atexit([] { Work.start(), finish(); }); }},
    {"exit-with-work-queued", [] { Work.start(), Work.launch(500), ok(); }},
    {"exit-with-a-host-function-blocked",
     [] {
       Work.start();
       check(olLaunchHostFunction(Work.Queue, waitForEver, nullptr));
       Work.launch(1), ok();
     }},
    {"exit-from-a-host-function",
     [] {
       Work.start();
       check(olLaunchHostFunction(
           Work.Queue, [](void *) { ok(), exit(0); }, nullptr));
       check(olSyncQueue(Work.Queue));
     }},
    {"exit-while-a-thread-works",
     [] {
       static std::atomic<int> Rounds;
       Work.start();
       std::thread([] {
         // The driver may end before this thread does.
         while (!olLaunchKernel(nullptr, Work.Device, Work.Kernel, &Work.Data,
                                sizeof(Work.Data), &OneItem))
           ++Rounds;
       }).detach();
       while (Rounds < 10)
         std::this_thread::yield();
       ok();
     }},
    {"shut-down-with-everything-alive",
     [] {
       Work.start();
       check(olShutDown());
       check(olInit());
       if (!olSyncQueue(Work.Queue) || !olMemFree(Work.Data))
         quit("an object outlived olShutDown");
       check(olShutDown());
       Work = {};
       Work.start(), finish();
     }},
    {"inner-shut-down",
     [] { Work.start(), check(olInit()), check(olShutDown()), finish(); }},
    {"start-from-many-threads", [] { startFromManyThreads(), ok(); }},
    {"fork-with-work-queued", forkWithWorkQueued},
    {"fork-after-use-of-a-host-queue", forkAfterUseOfAHostQueue},
    {"fork-after-init-only",
     [] {
       check(olInit());
       if (pid_t Child = fork())
         return expectSuccess(Child), check(olShutDown());
       Work.start(), finish();
     }},
};

} // namespace

int main(int Argc, char **Argv) {
  if (Argc < 3)
    quit("usage: process <Importer.spv> <Library.spv> "
         "[--simulated <case>... | --except <case>...]");
  Arguments = Argv;
  Simulated = Argc > 3 && !strcmp(Argv[3], "--simulated");
  for (const auto &Case : Cases) {
    bool IsNamed =
        std::find(Argv, Argv + Argc, std::string(Case.Name)) != Argv + Argc;
    if (IsNamed != Simulated)
      continue;
    printf("%s: ", Case.Name);
    fflush(stdout);
    if (pid_t Child = fork()) {
      expectSuccess(Child);
      continue;
    }
    // It only has to tell a hang from a busy machine.
    alarm(300);
    Case.Run();
    return 0;
  }
}
