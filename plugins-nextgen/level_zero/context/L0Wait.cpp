//===- L0Wait.cpp - Waits that end when a device is lost ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Wait.h"

#include "Timing.h"
#include "support/Locks.h"

#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

namespace offload {

/// A blocking wait is cut into slices of this many nanoseconds, between which
/// we check the device. Intel's driver makes its own check only in a wait that
/// lasts half a second.
static constexpr uint64_t WaitSlice = 1'000'000'000;

/// The status that the program passed to exit(). It is recorded only once the
/// driver is stuck.
static int ExitStatus = EXIT_FAILURE;

static void giveUpOnDriver() {
  if (!DriverIsStuck.exchange(true))
    on_exit([](int Status, void *) { ExitStatus = Status; }, nullptr);
}

/// Counts the threads that are blocked in a driver. Every blocking wait changes
/// a count, so each shard has its own.
struct alignas(64) BlockedCount {
  std::atomic<unsigned> Threads;
};
static BlockedCount Blocked[NumShards];
/// The thread that ends the process, once it has reached the drivers'
/// finalisers. Threads that leave a driver from then on post the semaphore.
static std::atomic<pid_t> EndingThread;
static sem_t LeftDriver;

static bool isAnyThreadBlocked() {
  return llvm::any_of(Blocked, [](auto &Count) { return Count.Threads != 0; });
}

/// A forked child inherits the counts, but not the threads.
[[gnu::constructor]] static void forgetWaitsAtFork() {
  pthread_atfork(nullptr, nullptr, [] {
    for (BlockedCount &Count : Blocked)
      Count.Threads = 0;
  });
}

/// Runs after the program's own exit handlers and destructors, and before the
/// drivers' finalisers.
[[gnu::destructor(101)]] static void prepareForDriversEnd() {
  // The finaliser of a stuck driver would wait for ever.
  if (DriverIsStuck) {
    std::fflush(nullptr);
    std::_Exit(ExitStatus);
  }
  // Intel's finaliser frees memory that blocked threads poll, so they must
  // leave the driver first. Each does so at the end of its slice.
  sem_init(&LeftDriver, /*pshared=*/0, 0);
  EndingThread = gettid();
  // A wait never returns if a signal handler has called exit() during it.
  timespec Limit{};
  clock_gettime(CLOCK_MONOTONIC, &Limit);
  Limit.tv_sec += 2 * WaitSlice / 1'000'000'000;
  while (isAnyThreadBlocked())
    if (sem_clockwait(&LeftDriver, CLOCK_MONOTONIC, &Limit) != 0 &&
        errno != EINTR)
      return;
}

/// Blocks in the driver for one slice. If another thread is ending the process,
/// this never returns.
template <typename Handle>
static ze_result_t block(ze_result_t (*Wait)(Handle, uint64_t),
                         Handle Subject) {
  std::atomic<unsigned> &Count = Blocked[getOwnShard()].Threads;
  ++Count;
  pid_t Ending = EndingThread;
  bool MustStop = Ending && Ending != gettid();
  ze_result_t Result =
      MustStop ? ZE_RESULT_NOT_READY : Wait(Subject, WaitSlice);
  --Count;
  if (EndingThread)
    sem_post(&LeftDriver);
  if (MustStop)
    while (true)
      pause();
  return Result;
}

Expected<bool> checkWait(const L0Context &Context, const char *Call,
                         ze_result_t Result) {
  if (Result == ZE_RESULT_NOT_READY)
    return false;
  if (Error Err = Context.check(Call, Result))
    return Err;
  return true;
}

/// Fails if the device is lost, so that unfinished work will never finish.
[[gnu::noinline]] Error L0Waiter::checkProgress(bool HasWaited) {
  Error Lost = Context.Loss.check();
  if (!Lost) {
    uint64_t Now = getHostTime(), Next = NextCheck;
    bool IsDue = Now >= Next &&
                 NextCheck.compare_exchange_strong(Next, Now + WaitSlice) &&
                 Next;
    // Ask the device: on Intel's driver, a context's status misses dead
    // engines.
    if (HasWaited || IsDue)
      Lost = L0_CALL(Context, zeDeviceGetStatus, Device);
  }
  return Lost;
}

template <typename Handle>
Expected<bool> L0Waiter::poll(const char *Call,
                              ze_result_t (*Wait)(Handle, uint64_t),
                              Handle Subject, bool Block) {
  while (true) {
    bool Hopeless = DriverIsStuck && Context.Loss.hasHappened();
    Expected<bool> Over =
        checkWait(Context, Call,
                  Block && !Hopeless ? block(Wait, Subject) : Wait(Subject, 0));
    if (!Over || *Over)
      return Over;
    if (Error Err = checkProgress(Block)) {
      // Ask again, since the work may have finished just before the loss.
      if (Context.Loss.hasHappened() && Wait(Subject, 0) == ZE_RESULT_NOT_READY)
        giveUpOnDriver();
      return Err;
    }
    if (!Block)
      return false;
  }
}

Expected<bool> L0Waiter::poll(ze_command_list_handle_t List, bool Block) {
  return poll("zeCommandListHostSynchronize",
              Context.Api.zeCommandListHostSynchronize, List, Block);
}

Expected<bool> L0Waiter::poll(ze_event_handle_t Event, bool Block) {
  return poll("zeEventHostSynchronize", Context.Api.zeEventHostSynchronize,
              Event, Block);
}

} // namespace offload
