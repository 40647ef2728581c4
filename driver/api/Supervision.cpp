//===- Supervision.cpp - What stands around each call, on request ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"
#include "DriverSettings.h"
#include "Entry.h"
#include "Injection.h"

#include <cstdio>
#include <unistd.h>

using namespace llvm;

namespace zep {

/// What the running call, which destroys something, is to return.
static thread_local ze_result_t ResultAfterRelease;
/// The process that started the driver, as opposed to a child of it.
static std::atomic<pid_t> HomeProcess;

ze_result_t beginCall(const char *Call, ArrayRef<Required> Arguments) {
  const Settings &Chosen = settings();
  if (!HomeProcess)
    HomeProcess = getpid();
  if (!Chosen.Strict && !Chosen.ToFail)
    Supervised = false;
  StringRef Name = Call;
  if (Name.ends_with("ProcAddrTable") ||
      Name == "zeDriverGetLastErrorDescription")
    return ZE_RESULT_SUCCESS;
  if (Chosen.Strict) {
    CurrentCall = Call;
    if (Error Err = strict::admitCall(Name, Arguments))
      return fail(Call, std::move(Err));
  }
  Error Injected = injectFailure(Name);
  if (!Injected)
    return ZE_RESULT_SUCCESS;
  // These always do their work, so that any leak is the client's own.
  if (!Name.ends_with("Destroy") && !Name.starts_with("zeMemFree") &&
      Name != "zeMemCloseIpcHandle")
    return fail(Call, std::move(Injected));
  if (mayInjectLoss())
    consumeError(std::move(Injected));
  else
    ResultAfterRelease = fail(Call, std::move(Injected));
  return ZE_RESULT_SUCCESS;
}

ze_result_t endCall(const char *Call, ze_result_t Result) {
  strict::leaveCall();
  ze_result_t Owed = std::exchange(ResultAfterRelease, ZE_RESULT_SUCCESS);
  if (Result == ZE_RESULT_NOT_READY && hasInjectedLoss())
    return fail(Call, injectedLoss());
  return Result ? Result : Owed;
}

/// Runs after the client's exit handlers and static destructors.
[[gnu::destructor]] static void finalizeDriver() {
  strict::AfterFinalizer = true;
  if (HomeProcess != getpid())
    return;
  reportMissedFailure();
  if (!settings().ReportLeaks)
    return;
  if (std::string Left = LiveHandles.spell(); !Left.empty())
    std::fprintf(stderr, "ze_portable: leaked: %s\n", Left.c_str());
}

} // namespace zep
