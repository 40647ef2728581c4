//===- Misuse.cpp - Ordinary mistakes -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes the mistakes an ordinary liboffload user makes, one per child process,
// through the public LLVM 22 API only. Choose the library with LD_LIBRARY_PATH.
//
//   misuse host|level_zero [image]
//
// The image holds `void store_ids(unsigned *out)`: out[global id] = global id.
// "H:" marks a result that the header promises, "S:" one that is only sensible.
// MISUSE_ONLY=<substring> selects cases; MISUSE_TIMEOUT=<s> replaces 60 s.
//
//===----------------------------------------------------------------------===//

#include <OffloadAPI.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

//===-- Verdicts ----------------------------------------------------------===//

/// Shared with the parent, so that it outlives a crash of the child.
struct Report {
  const char *Verdict;
  std::atomic<const char *> Step;
  std::atomic<bool> InSetup;
  char Note[160];
} *Shared;

ol_platform_backend_t Backend;
std::string Image;

[[noreturn]] void conclude(const char *Verdict, const std::string &Note) {
  Shared->Verdict = Verdict;
  snprintf(Shared->Note, sizeof(Shared->Note), "%s", Note.c_str());
  _exit(0);
}

void step(const char *Call, bool InSetup) {
  Shared->Step.store(Call, std::memory_order_relaxed);
  Shared->InSetup.store(InSetup, std::memory_order_relaxed);
}

std::string callee(const char *Call) { return {Call, strcspn(Call, "(")}; }

std::string describe(const char *Call, ol_result_t R) {
  return callee(Call) + ": code " + std::to_string(R->Code) + ", " +
         (R->Details ? R->Details : "no details");
}

void expectSuccess(const char *Call, ol_result_t R) {
  if (!R)
    return;
  // Only the host device may decline a feature.
  bool Declined =
      R->Code == OL_ERRC_UNSUPPORTED && Backend == OL_PLATFORM_BACKEND_HOST;
  conclude(Declined ? "skip" : "wrong-error", describe(Call, R));
}

void expectError(const char *Call, ol_result_t R,
                 ol_errc_t Code = OL_ERRC_LAST) {
  if (!R)
    conclude("wrong-success", callee(Call));
  if (Code != OL_ERRC_LAST && R->Code != Code)
    conclude("wrong-error", describe(Call, R));
}

/// A valid call that only prepares the case.
#define SETUP(Call) (step(#Call, true), expectSuccess(#Call, Call))
/// A valid call under test.
#define WORKS(Call) (step(#Call, false), expectSuccess(#Call, Call))
/// A mistake for which the header names the code.
#define FAILS_WITH(Code, Call)                                                 \
  (step(#Call, false), expectError(#Call, Call, OL_ERRC_##Code))
/// A mistake for which any error will do.
#define FAILS(Call) (step(#Call, false), expectError(#Call, Call))
/// A call that may succeed or fail, but must return.
#define RETURNS(Call) (step(#Call, false), Call)
#define HOLDS(Cond)                                                            \
  ((Cond) ? void() : conclude("wrong-success", "not true: " #Cond))

//===-- Fixtures ----------------------------------------------------------===//

ol_platform_handle_t platformOf(ol_device_handle_t Device) {
  ol_platform_handle_t Platform;
  SETUP(olGetDeviceInfo(Device, OL_DEVICE_INFO_PLATFORM,
                        sizeof(ol_platform_handle_t), &Platform));
  return Platform;
}

ol_device_handle_t findDevice(ol_platform_backend_t Wanted) {
  std::vector<ol_device_handle_t> Devices;
  auto Collect = [](ol_device_handle_t Device, void *List) {
    static_cast<decltype(Devices) *>(List)->push_back(Device);
    return true;
  };
  SETUP(olIterateDevices(Collect, &Devices));
  for (ol_device_handle_t Device : Devices) {
    ol_platform_handle_t Platform = platformOf(Device);
    ol_platform_backend_t Found;
    SETUP(olGetPlatformInfo(Platform, OL_PLATFORM_INFO_BACKEND, sizeof(Found),
                            &Found));
    if (Found == Wanted)
      return Device;
  }
  conclude("wrong-error", "no device of that back end");
}

constexpr unsigned Words = 64;
constexpr size_t Bytes = Words * sizeof(unsigned);
constexpr unsigned Pattern = 0xC0FFEE11;

struct Session {
  ol_device_handle_t Device, Host;

  Session() {
    SETUP(olInit());
    Device = findDevice(Backend);
    Host = findDevice(OL_PLATFORM_BACKEND_HOST);
  }
  ol_queue_handle_t queue() {
    ol_queue_handle_t Queue;
    SETUP(olCreateQueue(Device, &Queue));
    return Queue;
  }
  char *alloc(size_t Size = Bytes) {
    void *Ptr;
    SETUP(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Size, &Ptr));
    return static_cast<char *>(Ptr);
  }
  std::vector<unsigned> read(const void *Ptr) {
    std::vector<unsigned> Copy(Words);
    SETUP(olMemcpy(nullptr, Copy.data(), Host, Ptr, Device, Bytes));
    return Copy;
  }
  template <typename T> T info(ol_device_info_t Name) {
    T Value;
    SETUP(olGetDeviceInfo(Device, Name, sizeof(Value), &Value));
    return Value;
  }
  void rejectsImage(const void *Data, size_t Size) {
    bool Valid = false;
    ol_program_handle_t Program;
    RETURNS(olIsValidBinary(Device, Data, Size, &Valid));
    FAILS(olCreateProgram(Device, Data, Size, &Program));
  }
};

/// A launch of store_ids that is valid until a case spoils it.
struct Launch : Session {
  ol_program_handle_t Program;
  ol_symbol_handle_t Kernel;
  ol_queue_handle_t Queue;
  void *Args[8] = {};
  size_t ArgsSize = sizeof(void *);
  ol_kernel_launch_size_args_t Shape = {1, {Words, 1, 1}, {1, 1, 1}, 0};

  Launch() {
    SETUP(olCreateProgram(Device, Image.data(), Image.size(), &Program));
    SETUP(olGetSymbol(Program, "store_ids", OL_SYMBOL_KIND_KERNEL, &Kernel));
    Queue = queue();
    Args[0] = alloc();
  }
  void works() {
    WORKS(olLaunchKernel(Queue, Device, Kernel, Args, ArgsSize, &Shape));
  }
  void fails() {
    FAILS(olLaunchKernel(Queue, Device, Kernel, Args, ArgsSize, &Shape));
  }
  void storedIds() {
    WORKS(olSyncQueue(Queue));
    std::vector<unsigned> Ids = read(Args[0]);
    for (unsigned I = 0; I < Words; ++I)
      HOLDS(Ids[I] == I);
  }
};

/// Keeps the queue busy, so that what follows is still pending on return.
void stall(ol_queue_handle_t Queue) {
  auto Sleep = [](void *) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  };
  SETUP(olLaunchHostFunction(Queue, Sleep, nullptr));
}

template <typename Fn> void onEightThreads(Fn Body) {
  std::thread Threads[8];
  for (unsigned I = 0; I < 8; ++I)
    Threads[I] = std::thread(Body, I);
  for (std::thread &Thread : Threads)
    Thread.join();
}

long residentKiB() {
  long Total = 0, Resident = 0;
  std::ifstream("/proc/self/statm") >> Total >> Resident;
  return Resident * (sysconf(_SC_PAGESIZE) / 1024);
}

bool keepGoing(ol_device_handle_t, void *) { return true; }

struct Case {
  const char *Name, *Expected;
  bool NeedsImage;
  void (*Body)();
};
std::vector<Case> Cases;

#define DEFINE_CASE(Name, Expected, NeedsImage)                                \
  void Name();                                                                 \
  const bool Added##Name =                                                     \
      (Cases.push_back({#Name, Expected, NeedsImage, Name}), true);            \
  void Name()
#define CASE(Name, Expected) DEFINE_CASE(Name, Expected, false)
#define IMAGE_CASE(Name, Expected) DEFINE_CASE(Name, Expected, true)

//===-- Lifetime of the library -------------------------------------------===//

CASE(callBeforeInit, "H: UNINITIALIZED") {
  FAILS_WITH(UNINITIALIZED, olIterateDevices(keepGoing, nullptr));
  FAILS_WITH(UNINITIALIZED, olShutDown());
}

CASE(callAfterShutdown, "H: UNINITIALIZED") {
  Session S;
  void *Ptr;
  SETUP(olShutDown());
  FAILS_WITH(UNINITIALIZED,
             olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Bytes, &Ptr));
  FAILS_WITH(UNINITIALIZED, olShutDown());
}

CASE(initShutdownCycles, "H: 20 nested cycles work") {
  for (int I = 0; I < 20; ++I) {
    Session S;
    WORKS(olInit());
    WORKS(olShutDown());
    S.info<ol_device_type_t>(OL_DEVICE_INFO_TYPE);
    WORKS(olShutDown());
  }
}

CASE(concurrentInitShutdown, "H: the count holds under 8 threads") {
  onEightThreads([](unsigned) {
    for (int I = 0; I < 50; ++I) {
      WORKS(olInit());
      WORKS(olIterateDevices(keepGoing, nullptr));
      WORKS(olShutDown());
    }
  });
  FAILS_WITH(UNINITIALIZED, olShutDown());
}

CASE(exitWithoutShutdown, "S: clean exit") { Session S; }

CASE(exitWithWorkInFlight, "S: clean exit") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  char *Ptr = S.alloc();
  stall(Queue);
  SETUP(olMemFill(Queue, Ptr, sizeof(Pattern), &Pattern, Bytes));
}

CASE(shutdownWithLiveObjects, "H: releases them") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  char *Ptr = S.alloc();
  stall(Queue);
  SETUP(olMemFill(Queue, Ptr, sizeof(Pattern), &Pattern, Bytes));
  WORKS(olShutDown());
}

//===-- Handles and queries -----------------------------------------------===//

CASE(nullArguments, "H: INVALID_NULL_HANDLE or _POINTER") {
  Session S;
  ol_queue_handle_t Queue;
  FAILS_WITH(INVALID_NULL_HANDLE, olCreateQueue(nullptr, &Queue));
  FAILS_WITH(INVALID_NULL_HANDLE, olSyncQueue(nullptr));
  FAILS_WITH(INVALID_NULL_HANDLE, olSyncEvent(nullptr));
  FAILS_WITH(INVALID_NULL_HANDLE, olDestroyProgram(nullptr));
  FAILS_WITH(INVALID_NULL_POINTER, olCreateQueue(S.Device, nullptr));
  FAILS_WITH(INVALID_NULL_POINTER, olIterateDevices(nullptr, nullptr));
  FAILS_WITH(INVALID_NULL_POINTER, olMemFree(nullptr));
}

CASE(destroyedQueue, "H: INVALID_QUEUE") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  ol_device_handle_t Owner;
  SETUP(olDestroyQueue(Queue));
  FAILS_WITH(INVALID_QUEUE, olGetQueueInfo(Queue, OL_QUEUE_INFO_DEVICE,
                                           sizeof(ol_device_handle_t), &Owner));
  FAILS(olDestroyQueue(Queue));
}

CASE(destroyedEvent, "S: error") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  ol_event_handle_t Event;
  SETUP(olCreateEvent(Queue, &Event));
  SETUP(olDestroyEvent(Event));
  FAILS(olSyncEvent(Event));
  FAILS(olDestroyEvent(Event));
}

IMAGE_CASE(kernelOfDestroyedProgram, "S: error") {
  Launch L;
  SETUP(olDestroyProgram(L.Program));
  L.fails();
}

CASE(platformPassedAsDevice, "H: INVALID_DEVICE") {
  Session S;
  auto Wrong = reinterpret_cast<ol_device_handle_t>(platformOf(S.Device));
  size_t Size;
  FAILS_WITH(INVALID_DEVICE,
             olGetDeviceInfoSize(Wrong, OL_DEVICE_INFO_NAME, &Size));
}

CASE(devicePassedAsQueue, "S: error") {
  Session S;
  FAILS(olSyncQueue(reinterpret_cast<ol_queue_handle_t>(S.Device)));
}

CASE(infoBufferTooSmall, "H: INVALID_SIZE, buffer untouched") {
  Session S;
  std::string Buffer(64, '#');
  FAILS_WITH(INVALID_SIZE,
             olGetDeviceInfo(S.Device, OL_DEVICE_INFO_NAME, 0, Buffer.data()));
  FAILS_WITH(INVALID_SIZE,
             olGetDeviceInfo(S.Device, OL_DEVICE_INFO_NAME, 1, Buffer.data()));
  FAILS_WITH(INVALID_SIZE, olGetDeviceInfo(S.Device, OL_DEVICE_INFO_PLATFORM, 4,
                                           Buffer.data()));
  HOLDS(Buffer == std::string(64, '#'));
}

CASE(infoUnknownName, "H: error") {
  Session S;
  size_t Size;
  FAILS(olGetDeviceInfoSize(S.Device, static_cast<ol_device_info_t>(9999),
                            &Size));
}

//===-- Memory ------------------------------------------------------------===//

CASE(validRoundTrip, "H: works (control)") {
  Session S;
  void *Ptr;
  std::vector<unsigned> Data(Words, Pattern);
  WORKS(olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Bytes, &Ptr));
  WORKS(olMemcpy(nullptr, Ptr, S.Device, Data.data(), S.Host, Bytes));
  HOLDS(S.read(Ptr) == Data);
  WORKS(olMemFree(Ptr));
}

CASE(allocZero, "H: INVALID_SIZE") {
  Session S;
  void *Ptr;
  FAILS_WITH(INVALID_SIZE, olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, 0, &Ptr));
}

CASE(allocHuge, "S: error") {
  Session S;
  void *Ptr;
  for (size_t Size : {size_t(1) << 60, SIZE_MAX})
    FAILS(olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Size, &Ptr));
}

CASE(allocUnknownType, "S: error") {
  Session S;
  void *Ptr;
  FAILS(olMemAlloc(S.Device, static_cast<ol_alloc_type_t>(77), Bytes, &Ptr));
}

CASE(doubleFree, "S: error") {
  Session S;
  char *Ptr = S.alloc();
  SETUP(olMemFree(Ptr));
  FAILS(olMemFree(Ptr));
}

CASE(freeInteriorPointer, "S: error, allocation stays") {
  Session S;
  char *Ptr = S.alloc();
  FAILS(olMemFree(Ptr + 16));
  WORKS(olMemFree(Ptr));
}

CASE(freeForeignPointer, "S: error") {
  Session S;
  std::vector<char> Foreign(Bytes);
  FAILS(olMemFree(Foreign.data()));
}

CASE(memInfoForeignPointer, "H: NOT_FOUND") {
  Session S;
  size_t Size = 0;
  FAILS_WITH(NOT_FOUND,
             olGetMemInfo(&Size, OL_MEM_INFO_SIZE, sizeof(Size), &Size));
}

CASE(copyPastEnd, "S: error") {
  Session S;
  char *Ptr = S.alloc();
  char Buffer[Bytes] = {};
  FAILS(olMemcpy(nullptr, Ptr + 8, S.Device, Buffer, S.Host, Bytes));
  FAILS(olMemcpy(nullptr, Buffer, S.Host, Ptr + 8, S.Device, Bytes));
}

CASE(copyZeroBytes, "S: works") {
  Session S;
  char *Ptr = S.alloc();
  WORKS(olMemcpy(nullptr, Ptr, S.Device, &Pattern, S.Host, 0));
}

CASE(copyNegativeSize, "S: error") {
  Session S;
  char From[8] = {}, To[8];
  FAILS(olMemcpy(nullptr, To, S.Host, From, S.Host, size_t(-8)));
}

CASE(fillPastEnd, "S: error") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  char *Ptr = S.alloc();
  FAILS(olMemFill(Queue, Ptr + 8, sizeof(Pattern), &Pattern, Bytes));
}

CASE(fillPatternNotDividing, "H: INVALID_SIZE") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  char *Ptr = S.alloc();
  FAILS_WITH(INVALID_SIZE,
             olMemFill(Queue, Ptr, sizeof(Pattern), &Pattern, Bytes - 1));
}

CASE(fillPatternSizeZero, "S: error") {
  Session S;
  char Buffer[Bytes];
  FAILS(olMemFill(nullptr, Buffer, 0, &Pattern, Bytes));
}

CASE(fillWithoutQueue, "H: works, the queue is optional") {
  Session S;
  char *Ptr = S.alloc();
  WORKS(olMemFill(nullptr, Ptr, sizeof(Pattern), &Pattern, Bytes));
  HOLDS(S.read(Ptr) == std::vector<unsigned>(Words, Pattern));
}

//===-- Images and launches -----------------------------------------------===//

CASE(imageEmpty, "S: error") { Session().rejectsImage("", 0); }

CASE(imageRandom, "S: error") {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same noise each time.
  std::mt19937 Random(1);
  std::vector<uint32_t> Noise(1024);
  for (uint32_t &Word : Noise)
    Word = Random();
  Session S;
  // Plain noise, then noise behind the ELF, SPIR-V and offload-binary magics.
  for (uint32_t Magic : {Noise[0], 0x464C457Fu, 0x07230203u, 0xAD10FF10u}) {
    Noise[0] = Magic;
    S.rejectsImage(Noise.data(), Noise.size() * sizeof(uint32_t));
  }
}

IMAGE_CASE(imageTruncated, "S: error") {
  Session S;
  for (size_t Size : {Image.size() / 2, size_t(21), size_t(3)}) {
    std::vector<char> Head(Image.begin(), Image.begin() + Size);
    S.rejectsImage(Head.data(), Size);
  }
}

IMAGE_CASE(missingSymbol, "H: NOT_FOUND") {
  Launch L;
  ol_symbol_handle_t Symbol;
  FAILS_WITH(NOT_FOUND,
             olGetSymbol(L.Program, "absent", OL_SYMBOL_KIND_KERNEL, &Symbol));
  FAILS_WITH(NOT_FOUND, olGetSymbol(L.Program, "absent",
                                    OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Symbol));
}

IMAGE_CASE(validLaunch, "H: works (control)") {
  Launch L;
  L.works();
  L.storedIds();
}

IMAGE_CASE(argumentsTooShort, "S: error") {
  Launch L;
  L.ArgsSize = 4;
  L.fails();
}

IMAGE_CASE(groupSizeZero, "S: error") {
  Launch L;
  L.Shape.GroupSize.x = 0;
  L.fails();
}

IMAGE_CASE(groupSizeOverLimit, "S: error") {
  Launch L;
  uint32_t Over = L.info<uint32_t>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE) + 1;
  L.Args[0] = L.alloc(Over * sizeof(unsigned));
  L.Shape = {1, {1, 1, 1}, {Over, 1, 1}, 0};
  L.fails();
}

IMAGE_CASE(sharedMemoryOverLimit, "S: error, also for 2^32") {
  Launch L;
  uint64_t Limit = L.info<uint64_t>(OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
  for (uint64_t Size : {Limit * 16 + 1, uint64_t(1) << 32}) {
    L.Shape.DynSharedMemory = Size;
    L.fails();
  }
}

//===-- Work in flight, threads and volume --------------------------------===//

CASE(destroyQueueInFlight, "H: work completes, events stay valid") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  char *Ptr = S.alloc();
  ol_event_handle_t Event;
  stall(Queue);
  SETUP(olMemFill(Queue, Ptr, sizeof(Pattern), &Pattern, Bytes));
  SETUP(olCreateEvent(Queue, &Event));
  WORKS(olDestroyQueue(Queue));
  WORKS(olSyncEvent(Event));
  HOLDS(S.read(Ptr) == std::vector<unsigned>(Words, Pattern));
  bool Complete = false;
  WORKS(olGetEventInfo(Event, OL_EVENT_INFO_IS_COMPLETE, sizeof(Complete),
                       &Complete));
  HOLDS(Complete);
  WORKS(olDestroyEvent(Event));
}

IMAGE_CASE(destroyProgramInFlight, "S: the launch completes") {
  Launch L;
  stall(L.Queue);
  L.works();
  RETURNS(olDestroyProgram(L.Program));
  L.storedIds();
}

CASE(hostFunctionSyncsOwnQueue, "S: forbidden, but no deadlock") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  auto Reenter = [](void *Own) {
    RETURNS(olSyncQueue(static_cast<ol_queue_handle_t>(Own)));
  };
  SETUP(olLaunchHostFunction(Queue, Reenter, Queue));
  RETURNS(olSyncQueue(Queue));
}

CASE(eightThreadsOneQueue, "S: each sees its own data") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  onEightThreads([&](unsigned Thread) {
    char *Ptr = S.alloc();
    for (unsigned Round = 0; Round < 200; ++Round) {
      unsigned Value = Thread << 16 | Round;
      std::vector<unsigned> Back(Words);
      WORKS(olMemFill(Queue, Ptr, sizeof(Value), &Value, Bytes));
      WORKS(olMemcpy(Queue, Back.data(), S.Host, Ptr, S.Device, Bytes));
      WORKS(olSyncQueue(Queue));
      HOLDS(Back == std::vector<unsigned>(Words, Value));
    }
  });
}

CASE(liveEvents100k, "S: works") {
  Session S;
  ol_queue_handle_t Queue = S.queue();
  std::vector<ol_event_handle_t> Events(100'000);
  for (ol_event_handle_t &Event : Events)
    WORKS(olCreateEvent(Queue, &Event));
  WORKS(olSyncEvent(Events.back()));
  for (ol_event_handle_t Event : Events)
    WORKS(olDestroyEvent(Event));
}

CASE(allocFree1m, "S: RSS grows by under 4 MiB") {
  Session S;
  auto Churn = [&](int Cycles) {
    for (int I = 0; I < Cycles; ++I) {
      char *Ptr = S.alloc(64 << I % 8);
      WORKS(olMemFree(Ptr));
    }
    return residentKiB();
  };
  long Before = Churn(1000), Growth = Churn(1'000'000) - Before;
  conclude(Growth < 4096 ? "ok" : "wrong-success",
           "grew " + std::to_string(Growth) + " KiB");
}

//===-- Driver ------------------------------------------------------------===//

/// Returns the verdict and its note.
std::pair<std::string, std::string> run(const Case &C, unsigned Seconds) {
  if (C.NeedsImage && Image.empty())
    return {"skip", "no image"};
  Shared->Verdict = nullptr;
  step("start", true);
  fflush(stdout);
  pid_t Child = fork();
  if (Child == 0) {
    alarm(Seconds);
    C.Body();
    step("exit", false);
    exit(0); // Static destructors are part of the test.
  }
  int Status;
  if (Child < 0 || waitpid(Child, &Status, 0) < 0) {
    perror("misuse");
    exit(2);
  }
  if (Shared->Verdict)
    return {Shared->Verdict, Shared->Note};
  std::string Where =
      (Shared->InSetup ? "in set-up " : "in ") + callee(Shared->Step);
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGALRM)
    return {"hang", Where};
  if (WIFSIGNALED(Status))
    return {"crash",
            std::string("SIG") + sigabbrev_np(WTERMSIG(Status)) + " " + Where};
  if (WEXITSTATUS(Status) != 0 || Where != "in exit")
    return {"crash",
            "exit " + std::to_string(WEXITSTATUS(Status)) + " " + Where};
  return {"ok", ""};
}

} // namespace

int main(int Argc, char **Argv) {
  const std::map<std::string, ol_platform_backend_t> Backends = {
      {"host", OL_PLATFORM_BACKEND_HOST},
      {"level_zero", OL_PLATFORM_BACKEND_LEVEL_ZERO}};
  if (Argc < 2 || !Backends.count(Argv[1])) {
    fprintf(stderr, "usage: %s host|level_zero [image]\n", Argv[0]);
    return 2;
  }
  Backend = Backends.at(Argv[1]);
  if (Argc > 2) {
    std::ifstream File(Argv[2], std::ios::binary);
    Image.assign(std::istreambuf_iterator<char>(File), {});
    if (Image.size() < 64) {
      fprintf(stderr, "%s: not a device image\n", Argv[2]);
      return 2;
    }
  }
  const char *Only = getenv("MISUSE_ONLY"), *Timeout = getenv("MISUSE_TIMEOUT");
  const rlimit NoCore = {0, 0};
  setrlimit(RLIMIT_CORE, &NoCore);
  Shared = static_cast<Report *>(mmap(nullptr, sizeof(Report),
                                      PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0));

  int Passed = 0, Failed = 0, Skipped = 0;
  for (const Case &C : Cases) {
    if (Only && !strstr(C.Name, Only))
      continue;
    auto [Verdict, Note] = run(C, Timeout ? std::stoi(Timeout) : 60);
    ++(Verdict == "ok" ? Passed : Verdict == "skip" ? Skipped : Failed);
    printf("%-30s | %-13s | %-36s | %s\n", C.Name, Verdict.c_str(), C.Expected,
           Note.c_str());
  }
  printf("%d skipped\n%d passed, %d failed\n", Skipped, Passed, Failed);
  return Failed != 0;
}
