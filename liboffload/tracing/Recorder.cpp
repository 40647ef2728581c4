//===- Recorder.cpp - Where threads leave their records -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "tracing/Recorder.h"

#include "Runtime.h"
#include "support/Environment.h"

#include "llvm/ADT/ScopeExit.h"

#include <csignal>
#include <pthread.h>
#include <unistd.h>

namespace offload::tracing {

/// A batch wakes the recorder's thread at the first length, and stops its own
/// at the second.
static constexpr size_t LongBatch = 1024, FullBatch = 8 * LongBatch,
                        FullTexts = 1 << 20;
/// What a process that is killed may lose.
static constexpr long PeriodNanoseconds = 20'000'000;

[[gnu::tls_model(
    "initial-exec")]] static constinit thread_local uint32_t OwnThread = 0;

/// Not so in a forked child, nor late in an exit.
static bool driversWork() {
  return Runtime::isReady() ||
         expectedToOptional(Runtime::admit("", /*NeedsRuntime=*/false))
             .value_or(false);
}

Recorder::Recorder(std::unique_ptr<Timeline> Out, std::unique_ptr<Summary> Sums)
    : Results(std::move(Out), std::move(Sums)) {
  sem_init(&Wake, 0, 0);
  // The program's signals are not for this thread.
  sigset_t All, Old;
  sigfillset(&All);
  // A driver that it calls may handle its own faults.
  sigdelset(&All, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &All, &Old);
  llvm::scope_exit Restore(
      [&] { pthread_sigmask(SIG_SETMASK, &Old, nullptr); });
  std::thread([this] { work(); }).detach();
}

Error Recorder::start() {
  StringRef Path = env::read("LIBOFFLOAD_TRACE_FILE");
  Expected<bool> Sums = env::readBool("LIBOFFLOAD_SUMMARY");
  if (!Sums)
    return makeError(OL_ERRC_INVALID_VALUE, toString(Sums.takeError()));
  if (Path.empty() && !*Sums)
    return Error::success();

  static std::mutex Starting;
  std::lock_guard Lock(Starting);
  if (get())
    return Error::success();
  std::unique_ptr<Timeline> Out;
  if (!Path.empty())
    if (Error Err = Timeline::open(Path).moveInto(Out))
      return addContext("LIBOFFLOAD_TRACE_FILE", std::move(Err));
  Instance = new Recorder(std::move(Out),
                          *Sums ? std::make_unique<Summary>() : nullptr);
  static std::once_flag Watching;
  std::call_once(Watching, watchProcess);
  return Error::success();
}

void Recorder::add(uint64_t Time, Record::Facts What, StringRef Name,
                   StringRef Source) {
  if (IsFinished.load(std::memory_order_relaxed))
    return;
  if (!OwnThread)
    OwnThread = gettid();
  auto &Own = Batches.own();
  std::unique_lock Lock(Own);
  Batch &To = Own.Value;
  size_t Before = To.Texts.size();
  // Both grow, or neither does.
  llvm::scope_exit Undo([&] { To.Texts.resize(Before); });
  To.Texts.append(Name).append(Source);
  To.Records.push_back({Time, OwnThread, uint32_t(Name.size()),
                        uint32_t(Source.size()), std::move(What)});
  Undo.release();
  size_t Length = To.Records.size();
  Lock.unlock();

  if (Length == LongBatch)
    sem_post(&Wake);
  if (Length >= FullBatch || Before >= FullTexts) {
    std::lock_guard Helping(Mutex);
    drain(driversWork());
  }
}

void Recorder::drain(bool MayCallDrivers) {
  if (IsFinished)
    return;
  for (auto &Shard : Batches) {
    if (std::lock_guard Lock(Shard); !Shard.Value.Records.empty())
      std::swap(Shard.Value, Taken);
    Results.consume(Taken);
  }
  if (MayCallDrivers)
    Results.collectTimes();
  Results.flush();
}

void Recorder::work() {
  pthread_setname_np(pthread_self(), "offload-trace");
  while (true) {
    timespec Until;
    clock_gettime(CLOCK_MONOTONIC, &Until);
    long Nanoseconds = Until.tv_nsec + PeriodNanoseconds;
    Until = {Until.tv_sec + Nanoseconds / 1'000'000'000,
             Nanoseconds % 1'000'000'000};
    sem_clockwait(&Wake, CLOCK_MONOTONIC, &Until);
    try {
      if (IsDying)
        finish(/*IsNormalEnd=*/false);
      std::lock_guard Lock(Mutex);
      drain(/*MayCallDrivers=*/!IsExiting);
    } catch (const std::bad_alloc &) {
      IsFinished = true;
      fputs("liboffload: tracing has stopped, as memory has run out\n", stderr);
    }
  }
}

void Recorder::beforeShutDown() {
  std::lock_guard Lock(Mutex);
  drain(driversWork());
  if (Summary *Sums = Results.getSummary())
    Sums->countHandles();
}

void Recorder::afterShutDown() {
  std::lock_guard Lock(Mutex);
  drain(/*MayCallDrivers=*/true);
  Results.abandonCommands();
  if (Summary *Sums = Results.getSummary())
    Sums->collectLeaks();
}

void Recorder::finish(bool IsNormalEnd) {
  std::lock_guard Lock(Mutex);
  if (IsFinished)
    return;
  // First without the drivers, in which a crashed thread may hold a lock.
  drain(/*MayCallDrivers=*/false);
  if (driversWork())
    Results.collectTimes();
  if (Summary *Sums = Results.getSummary(); Sums && IsNormalEnd) {
    Sums->countHandles();
    Sums->collectLeaks();
  }
  Results.finish(IsNormalEnd);
  IsFinished = true;
}

//===-- The ends of a process ---------------------------------------------===//

static constexpr std::array Faults{SIGSEGV, SIGBUS,  SIGILL,
                                   SIGFPE,  SIGABRT, SIGTRAP};
static constexpr std::array Requests{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};

void Recorder::watchExit() {
  if (WatchesExit || WatchesExit.exchange(true))
    return;
  std::atexit([] {
    if (Recorder *Own = get()) {
      std::lock_guard Lock(Own->Mutex);
      Own->drain(driversWork());
      Own->IsExiting = true;
    }
  });
}

/// After all exit handlers, and the destructors of all that use this library.
[[gnu::destructor]] static void finishAtExit() {
  if (Recorder *Own = Recorder::get())
    Own->finish(/*IsNormalEnd=*/true);
}

void Recorder::onSignal(int Signal) {
  // A later handler that passes a request on may mean to survive it.
  struct sigaction Current{};
  sigaction(Signal, nullptr, &Current);
  if (Current.sa_handler != onSignal && llvm::is_contained(Requests, Signal))
    return;

  // This thread may hold what the recorder's needs, so the wait has an end.
  if (Recorder *Own = get()) {
    Own->IsDying = true;
    sem_post(&Own->Wake);
    for (int Left = 2000; Left && !Own->IsFinished; --Left) {
      timespec Millisecond{0, 1'000'000};
      nanosleep(&Millisecond, nullptr);
    }
  }
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

void Recorder::watchProcess() {
  // The child has no thread to write, and its parent keeps the file.
  pthread_atfork(nullptr, nullptr, [] {
    Instance = nullptr;
    OwnThread = 0;
  });
  for (int Signal : llvm::concat<const int>(Faults, Requests)) {
    struct sigaction Action{};
    sigaction(Signal, nullptr, &Action);
    if (Action.sa_handler != SIG_DFL)
      continue;
    Action.sa_handler = onSignal;
    Action.sa_flags = SA_ONSTACK | SA_RESTART;
    sigaction(Signal, &Action, nullptr);
  }
}

} // namespace offload::tracing
