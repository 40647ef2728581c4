//===- Tracer.cpp - Collects the records of all threads -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Tracer.h"

#include "support/Fork.h"
#include "support/Settings.h"

#include <csignal>
#include <pthread.h>
#include <unistd.h>

namespace offload::tracing {

/// What a process that is killed may lose.
static constexpr long PeriodNanoseconds = 20'000'000;

/// For drain(): the commands that the drivers are to be asked about.
static constexpr uint64_t NoCommands = 0, AllCommands = UINT64_MAX;
uint64_t Tracer::allIfDriversWork() const {
  return Runtime.DriversWork() ? AllCommands : NoCommands;
}
/// A busy queue reads its own times, and is slowed if another thread does.
static uint64_t overdueCommands() { return getHostTime() - 2'000'000; }

Tracer::Tracer(const RuntimeQueries &Runtime,
               std::shared_ptr<WriterThread> Files,
               std::unique_ptr<TraceFile> Out, std::unique_ptr<Summary> Sums)
    : Runtime(Runtime), Files(std::move(Files)),
      Results(std::move(Out), std::move(Sums)) {
  sem_init(&Wake, 0, 0);
  startThread([this] { work(); }).detach();
}

Error Tracer::start(const RuntimeQueries &Runtime) {
  StringRef Path = setting::TraceFile.text();
  Expected<bool> Sums = setting::Summary.read();
  if (!Sums)
    return makeError(OL_ERRC_INVALID_VALUE, toString(Sums.takeError()));
  if (Path.empty() && !*Sums)
    return Error::success();

  ForkDelay Delay;
  static std::mutex Starting;
  std::lock_guard Lock(Starting);
  if (get())
    return Error::success();
  Expected<std::shared_ptr<WriterThread>> Files = WriterThread::create();
  if (!Files)
    return Files.takeError();
  std::unique_ptr<TraceFile> Out;
  if (!Path.empty())
    if (Error Err = TraceFile::open(*Files, Path).moveInto(Out))
      return addContext(setting::TraceFile.Name, std::move(Err));
  Instance = new Tracer(Runtime, *Files, std::move(Out),
                        *Sums ? std::make_unique<Summary>() : nullptr);
  static std::once_flag Watching;
  std::call_once(Watching, watchProcess);
  return Error::success();
}

void Tracer::help() {
  std::lock_guard Lock(Mutex);
  drain(allIfDriversWork());
}

void Tracer::drain(uint64_t Before) {
  if (IsFinished)
    return;
  for (auto &Shard : Batches) {
    if (ScopedLock Lock(Shard); !Shard.Value.Records.empty())
      std::swap(Shard.Value, Taken);
    Results.consume(Taken);
  }
  Results.collectTimes(Before);
  Results.flush();
}

void Tracer::work() {
  pthread_setname_np(pthread_self(), "offload-trace");
  // Then its waking does not push the program's thread off its core.
  sched_param Usual{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &Usual);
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
      drain(IsExiting ? NoCommands : overdueCommands());
    } catch (const std::bad_alloc &) {
      IsFinished = true;
      std::lock_guard Lock(Mutex);
      Files->print("liboffload: tracing has stopped, as memory has run out\n");
    }
  }
}

void Tracer::beforeShutDown() {
  std::lock_guard Lock(Mutex);
  drain(allIfDriversWork());
  if (Summary *Sums = Results.getSummary())
    Sums->countHandles(Runtime);
}

void Tracer::afterShutDown() {
  std::lock_guard Lock(Mutex);
  drain(AllCommands);
  Results.abandonCommands();
  if (Summary *Sums = Results.getSummary())
    Sums->collectLeaks();
}

void Tracer::finish(bool IsNormalEnd) {
  std::lock_guard Lock(Mutex);
  if (IsFinished)
    return;
  // First without the drivers, in which a crashed thread may hold a lock.
  drain(NoCommands);
  Results.collectTimes(allIfDriversWork());
  if (Summary *Sums = Results.getSummary(); Sums && IsNormalEnd) {
    Sums->countHandles(Runtime);
    Sums->collectLeaks();
  }
  // In one write, as ranks share stderr.
  Files->print(Results.finish(IsNormalEnd));
  IsFinished = true;
}

//===-- The ends of a process ---------------------------------------------===//

static constexpr std::array FatalSignals{SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                                         SIGABRT, SIGTRAP, SIGINT, SIGTERM,
                                         SIGHUP,  SIGQUIT, SIGXCPU};

void Tracer::watchExit() {
  if (WatchesExit || WatchesExit.exchange(true))
    return;
  std::atexit([] {
    if (Tracer *Own = get()) {
      std::lock_guard Lock(Own->Mutex);
      Own->drain(Own->allIfDriversWork());
      Own->IsExiting = true;
    }
  });
}

/// After all exit handlers, and the destructors of all that use this library.
[[gnu::destructor]] static void finishAtExit() {
  if (Tracer *Own = Tracer::get())
    Own->finish(/*IsNormalEnd=*/true);
}

/// Stands for the signal's default action, also when a later handler calls it
/// as the previous one.
void Tracer::onSignal(int Signal) {
  // This thread may hold what the recorder's needs, so the wait has an end.
  if (Tracer *Own = get()) {
    Own->IsDying = true;
    sem_post(&Own->Wake);
    for (int Left = 2000; Left && !Own->IsFinished; --Left) {
      timespec Millisecond{0, 1'000'000};
      nanosleep(&Millisecond, nullptr);
    }
  }
  std::signal(Signal, SIG_DFL);
  // A handler that called this one must not go on, as it might never return.
  sigset_t Own;
  sigemptyset(&Own);
  sigaddset(&Own, Signal);
  pthread_sigmask(SIG_UNBLOCK, &Own, nullptr);
  std::raise(Signal);
}

void Tracer::watchProcess() {
  // The child has no thread to write, and its parent keeps the file.
  pthread_atfork(nullptr, nullptr, [] {
    Instance = nullptr;
    OwnThread = 0;
  });
  for (int Signal : FatalSignals) {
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
