//===- Traced.cpp - Known work, and every way to end ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: traced <StoreIds.spv> <ending> [<its argument>]
//
//===----------------------------------------------------------------------===//

#include "Client.h"

#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace offload::test;

namespace {

ol_device_handle_t Device, Host;
ol_queue_handle_t Queue;
ol_symbol_handle_t Kernel;
char *Data;

void *allocate(size_t Size) {
  void *Memory = nullptr;
  check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Size, &Memory));
  return Memory;
}

void launch(ol_queue_handle_t On, ol_symbol_handle_t What) {
  check(olLaunchKernel(On, Device, What, &Data, sizeof(void *), &OneItem));
}

/// \p Name has as many bytes as the true one.
ol_symbol_handle_t load(std::string Image, const std::string &Name) {
  for (size_t At = 0; (At = Image.find("store_ids", At)) != Image.npos; ++At)
    Image.replace(At, Name.size(), Name);
  ol_program_handle_t Program = loadProgram(Device, Image);
  ol_symbol_handle_t Found = nullptr;
  check(olxIgnoreLeak(Program));
  check(olGetSymbol(Program, Name.c_str(), OL_SYMBOL_KIND_KERNEL, &Found));
  return Found;
}

/// Leaks 8 KiB, a queue and an event.
void work(const std::string &Image) {
  Device = listDevices().front();
  Host = listDevices().back();
  Kernel = load(Image, "store_ids");
  check(olCreateQueue(Device, &Queue));
  Data = static_cast<char *>(allocate(8192));
  check(olMemFree(allocate(8192)));

  std::vector<char> Bytes(4096);
  check(olxPushRange("step \xff\"1\"", "a.c:7"));
  for (int I = 0; I < 3; ++I) {
    check(olMemcpy(Queue, Data, Device, Bytes.data(), Host, 4096));
    launch(Queue, Kernel);
  }
  check(olxPopRange());
  check(olMemcpy(Queue, Data + 4096, Device, Data, Device, 512));
  check(olMemFill(Queue, Data, 1, "x", 64));
  check(olLaunchHostFunction(Queue, [](void *) {}, nullptr));
  ol_event_handle_t Done = nullptr;
  check(olCreateEvent(Queue, &Done));
  check(olSyncEvent(Done));

  launch(nullptr, load(Image, "\"\\\n\x1b<\xc3\xa9%s"));
  launch(nullptr, load(Image, "_ZTS4Plus"));
  launch(nullptr, load(Image, "bad\xff\xc3\x7f]},"));
  check(olMemcpy(nullptr, Bytes.data(), Host, Data, Device, 1024));
  ol_code_location_t Here{"work", "b.c", 9, 1};
  if (!olMemFreeWithCodeLoc(Bytes.data(), &Here))
    quit("a wrong free has succeeded");
}

/// In KiB, after \p Rounds more on each of four threads.
long getPeakMemory(int Rounds) {
  std::vector<std::jthread> Threads(4);
  for (std::jthread &Thread : Threads)
    Thread = std::jthread([&] {
      for (int I = 0; I < Rounds; ++I) {
        std::string Name = std::to_string(Rounds + I);
        check(olxPushRange(Name.c_str(), nullptr));
        void *Own = allocate(64);
        if (I % 50 == 0)
          check(olMemFill(nullptr, Own, 1, "x", 64));
        check(olMemFree(Own));
        check(olxPopRange());
      }
    });
  Threads.clear();
  rusage Used{};
  getrusage(RUSAGE_SELF, &Used);
  return Used.ru_maxrss;
}

void runChild(auto Body) {
  int Status = 0;
  if (fork() == 0) {
    Body();
    exit(0);
  }
  if (wait(&Status) < 0 || Status)
    quit("the child has failed");
}

/// Puts a file of the program's own in the place of every descriptor.
void replaceDescriptors(const char *Path, bool ByClosing) {
  constexpr int Count = 64;
  if (ByClosing)
    closefrom(0);
  int File = open(Path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  for (int Number = 0; Number < Count; ++Number)
    dup2(File, Number);
  if (write(File, "mine\n", 5) != 5)
    exit(1);
}

struct sigaction Previous;
void chain(int Signal) {
  if (Previous.sa_handler == SIG_DFL) {
    signal(Signal, SIG_DFL);
    raise(Signal);
    return;
  }
  Previous.sa_handler(Signal);
  _exit(1);
}

} // namespace

int main(int, char **Words) {
  std::string Image = readFile(Words[1]), Ending = Words[2];
  check(olInit());
  if (Ending == "children")
    runChild([&] { work(Image); });
  work(Image);

  if (Ending == "children") {
    runChild([] { olMemFree(Data); });
    runChild([&] { execl(Words[0], Words[0], Words[1], "exit", nullptr); });
  } else if (Ending == "long") {
    long First = getPeakMemory(10'000), Last = getPeakMemory(60'000);
    // The records would take 100 MiB. Each thread's batch takes about one.
    if (Last - First > 20 << 10)
      quit("it has grown by " + std::to_string(Last - First) + " KiB");
  } else if (Ending == "threads") {
    getPeakMemory(3000);
  } else if (Ending == "shutdown") {
    check(olShutDown());
    check(olInit());
    check(olShutDown());
  } else if (Ending == "finish") {
    check(olxFinishTrace());
    _exit(0);
  } else if (Ending == "stuck") {
    check(olLaunchHostFunction(Queue, [](void *) { pause(); }, nullptr));
    launch(Queue, Kernel);
    raise(SIGTERM);
  } else if (Ending == "close" || Ending == "replace") {
    replaceDescriptors(Words[3], Ending == "close");
    check(olMemFree(allocate(77)));
  } else if (Ending == "chain" || Ending == "survive") {
    struct sigaction Own{};
    Own.sa_handler = Ending == "chain" ? chain : [](int) {};
    int Signal = std::stoi(Words[3]);
    sigaction(Signal, &Own, &Previous);
    raise(Signal);
    check(olMemFree(allocate(77)));
  } else if (Ending == "abort") {
    abort();
  } else if (Ending == "fault") {
    *static_cast<volatile char *>(nullptr) = 0;
  } else if (Ending == "kill") {
    // Until a write with the last call is complete.
    for (std::string Text; Text.find("\"error\"") == std::string::npos ||
                           !Text.ends_with("\"ns\"}\n");
         usleep(5000))
      Text = readFile(getenv("LIBOFFLOAD_TRACE_FILE"));
    raise(SIGKILL);
  }
}
