//===- L0Wait.cpp - Waits that end when a device is lost ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Wait.h"

#include "Timing.h"

#include <cstdio>
#include <cstdlib>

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

/// A stuck driver's finaliser would wait for ever too. It is due after this
/// one, which follows the program's own exit handlers and destructors.
[[gnu::destructor(101)]] static void exitBeforeStuckDriver() {
  if (!DriverIsStuck)
    return;
  std::fflush(nullptr);
  std::_Exit(ExitStatus);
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
    Expected<bool> Over = checkWait(
        Context, Call, Wait(Subject, Block && !Hopeless ? WaitSlice : 0));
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
