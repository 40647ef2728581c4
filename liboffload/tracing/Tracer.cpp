//===- Tracer.cpp - Collects the records of all threads -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Tracer.h"

#include "support/Fork.h"
#include "support/Settings.h"

#include <csignal>
#include <pthread.h>
#include <unistd.h>

namespace offload::tracing {

/// How often the tracer's thread writes. A process that is killed loses at most
/// the records of one period.
static constexpr long PeriodNanoseconds = 20'000'000;

/// Arguments for drain().
static constexpr uint64_t NoCommands = 0, AllCommands = UINT64_MAX;
uint64_t Tracer::allIfDriversWork() const {
  return Runtime.DriversWork() ? AllCommands : NoCommands;
}
/// Selects the commands that are older than 2 ms. A busy queue reads its own
/// times, and would be slowed if the tracer asked for newer ones.
static uint64_t overdueCommands() { return getHostTime() - 2'000'000; }

Tracer::Tracer(const RuntimeQueries &Runtime,
               std::shared_ptr<WriterThread> Files,
               std::unique_ptr<TraceFile> Out, std::unique_ptr<Summary> Sums)
    : Runtime(Runtime), WantsSummary(Sums), Files(std::move(Files)),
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
  static BlockingMutex Starting;
  ScopedLock Lock(Starting);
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

void Tracer::drainOnThisThread() {
  ScopedLock Lock(Mutex);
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
  // With SCHED_BATCH, waking this thread does not preempt one of the program's.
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
      ScopedLock Lock(Mutex);
      drain(IsExiting ? NoCommands : overdueCommands());
    } catch (const std::bad_alloc &) {
      IsFinished = true;
      ScopedLock Lock(Mutex);
      Files->print("liboffload: tracing has stopped, as memory has run out\n");
    }
  }
}

void Tracer::beforeShutDown() {
  ScopedLock Lock(Mutex);
  drain(allIfDriversWork());
  if (Summary *Sums = Results.getSummary())
    Sums->countHandles(Runtime);
}

void Tracer::afterShutDown() {
  ScopedLock Lock(Mutex);
  drain(AllCommands);
  Results.abandonCommands();
  if (Summary *Sums = Results.getSummary())
    Sums->collectLeaks();
}

void Tracer::finish(bool IsNormalEnd) {
  ScopedLock Lock(Mutex);
  if (IsFinished)
    return;
  // The records are written before the drivers are asked for times, since a
  // crashed thread may hold a lock of a driver.
  drain(NoCommands);
  Results.collectTimes(allIfDriversWork());
  if (Summary *Sums = Results.getSummary(); Sums && IsNormalEnd) {
    Sums->countHandles(Runtime);
    Sums->collectLeaks();
  }
  // The summary is a single write, since MPI ranks share stderr.
  Files->print(Results.finish(IsNormalEnd));
  IsFinished = true;
}

//===-- Exit, signals and fork --------------------------------------------===//

static constexpr std::array FatalSignals{SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                                         SIGABRT, SIGTRAP, SIGINT, SIGTERM,
                                         SIGHUP,  SIGQUIT, SIGXCPU};

void Tracer::watchExit() {
  if (WatchesExit || WatchesExit.exchange(true))
    return;
  std::atexit([] {
    if (Tracer *Own = get()) {
      ScopedLock Lock(Own->Mutex);
      Own->drain(Own->allIfDriversWork());
      Own->IsExiting = true;
    }
  });
}

/// Runs after all exit handlers, and after the destructors of every library
/// that uses this one.
[[gnu::destructor]] static void finishAtExit() {
  if (Tracer *Own = Tracer::get())
    Own->finish(/*IsNormalEnd=*/true);
}

/// Finishes the trace, and then takes the signal's default action. A handler
/// that the program installed later may call this one as its predecessor.
void Tracer::onSignal(int Signal) {
  // The interrupted thread may hold a lock that the tracer's thread needs, so
  // the wait is limited to two seconds.
  if (Tracer *Own = get()) {
    Own->IsDying = true;
    sem_post(&Own->Wake);
    for (int Left = 2000; Left && !Own->IsFinished; --Left) {
      timespec Millisecond{0, 1'000'000};
      nanosleep(&Millisecond, nullptr);
    }
  }
  std::signal(Signal, SIG_DFL);
  // Unblocking makes the signal end the process now. Otherwise a handler that
  // called this one would continue, and might never return.
  sigset_t Own;
  sigemptyset(&Own);
  sigaddset(&Own, Signal);
  pthread_sigmask(SIG_UNBLOCK, &Own, nullptr);
  std::raise(Signal);
}

void Tracer::watchProcess() {
  // A forked child has no tracer's thread, and the file remains its parent's.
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
