//===- L0Wait.cpp - Waits that end when a device is lost ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Wait.h"

#include "Timing.h"

#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <unistd.h>

namespace offload {

/// Nanoseconds between two questions about the device. Intel's driver makes its
/// own check only in a wait that lasts half a second.
static constexpr uint64_t WaitSlice = 1'000'000'000;

/// What the program gave to exit(), once the driver is stuck.
static int ExitStatus = EXIT_FAILURE;

static void giveUpOnDriver() {
  if (!DriverIsStuck.exchange(true))
    on_exit([](int Status, void *) { ExitStatus = Status; }, nullptr);
}

/// How many threads are blocked in a driver, and the thread that ends the
/// process, once it has come to the drivers' finalisers.
static std::atomic<unsigned> NumBlocked;
static std::atomic<pid_t> EndingThread;

/// A forked child has the count, but not the threads.
[[gnu::constructor]] static void forgetWaitsAtFork() {
  pthread_atfork(nullptr, nullptr, [] { NumBlocked = 0; });
}

/// The drivers' finalisers are due after this one, which follows the program's
/// own exit handlers and destructors.
[[gnu::destructor(101)]] static void prepareForDriversEnd() {
  // A stuck driver's would wait for ever too.
  if (DriverIsStuck) {
    std::fflush(nullptr);
    std::_Exit(ExitStatus);
  }
  // Intel's frees what a waiting thread polls, be it one of ours.
  EndingThread = gettid();
  // The bound is for an exit from a signal handler, inside this thread's wait.
  for (uint64_t End = getHostTime() + 2 * WaitSlice;
       NumBlocked && getHostTime() < End;)
    usleep(100);
}

/// Waits for one slice; or, if another thread is ending the process, for that.
template <typename Handle>
static ze_result_t block(ze_result_t (*Wait)(Handle, uint64_t),
                         Handle Subject) {
  ++NumBlocked;
  if (pid_t Ending = EndingThread; Ending && Ending != gettid()) {
    --NumBlocked;
    while (true)
      pause();
  }
  ze_result_t Result = Wait(Subject, WaitSlice);
  --NumBlocked;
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

/// Fails if work that is not ready will never be.
Error L0Waiter::checkProgress(bool HasWaited) {
  Error Lost = Context.Loss.check();
  if (!Lost) {
    uint64_t Now = getHostTime(), Next = NextCheck;
    bool IsDue = Now >= Next &&
                 NextCheck.compare_exchange_strong(Next, Now + WaitSlice) &&
                 Next;
    // The status of Intel's contexts does not cover their engines.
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
      // The loss may have come after the answer.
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
