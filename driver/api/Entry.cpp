//===- Entry.cpp - What every entry point shares --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"

#include "DriverSettings.h"
#include "Injection.h"
#include "StrictMode.h"

#include <cstdio>
#include <unistd.h>

using namespace llvm;

namespace zep {

// This has no destructor, because exit handlers may call the driver after the
// thread's destructors have run.
static thread_local char LastError[2048];

/// An injected failure that the running call returns after it has released its
/// object.
static thread_local ze_result_t ResultAfterRelease;
/// The process that made the first call. A forked child has another id.
static std::atomic<pid_t> StartingProcess;

const char *lastError() { return LastError; }

ze_result_t fail(const char *Call, Error Err) {
  ze_result_t Code = ZE_RESULT_ERROR_UNKNOWN;
  std::string Text;
  handleAllErrors(
      std::move(Err),
      [&](const RuleError &Broken) {
        Code = Broken.Code;
        Text = Broken.Text;
        if (Hooks *Active = hooks()) {
          Active->ruleBroken(Broken.Rule, Call, Text);
          Text += std::string(" (rule ") + Broken.Rule + ")";
        }
      },
      [&](const ResultError &Failed) {
        Code = Failed.Code;
        Text = Failed.Text;
      },
      [&](const ErrorInfoBase &Other) { Text = Other.message(); });
  copyText(Call + (": " + Text), LastError, sizeof(LastError));
  return Code;
}

/// Acts on the settings, before the first call does anything else.
static void applySettings() {
  const Settings &Chosen = settings();
  StartingProcess = getpid();
  if (Chosen.Strict)
    installHooks(strict::createHooks());
  else if (!Chosen.ToFail)
    InterceptCalls = false;
}

ze_result_t beginCall(const ApiFunction &Function,
                      ArrayRef<Required> Arguments) {
  [[maybe_unused]] static const bool Applied = (applySettings(), true);
  if (Function.Role == CallRole::Exempt)
    return ZE_RESULT_SUCCESS;
  if (Hooks *Active = hooks())
    if (Error Err = Active->enterCall(Function, Arguments))
      return fail(Function.Name, std::move(Err));
  Error Injected = injectFailure(Function.Name);
  if (!Injected)
    return ZE_RESULT_SUCCESS;
  if (Function.Role != CallRole::Releases)
    return fail(Function.Name, std::move(Injected));
  // Releasing succeeds on a lost device. Any other failure is returned after
  // the release.
  if (hasInjectedLoss())
    consumeError(std::move(Injected));
  else
    ResultAfterRelease = fail(Function.Name, std::move(Injected));
  return ZE_RESULT_SUCCESS;
}

ze_result_t endCall(const ApiFunction &Function, ze_result_t Result) {
  if (hooks() && Function.Role != CallRole::Exempt)
    hooks()->leaveCall();
  ze_result_t Delayed = std::exchange(ResultAfterRelease, ZE_RESULT_SUCCESS);
  // The loss has interrupted this wait.
  if (Result == ZE_RESULT_NOT_READY && hasInjectedLoss())
    return fail(Function.Name, makeInjectedLoss());
  return Result ? Result : Delayed;
}

/// Runs after the client's exit handlers and static destructors.
[[gnu::destructor]] static void finalizeDriver() {
  if (StartingProcess != getpid())
    return;
  if (Hooks *Active = hooks())
    Active->driverFinalized();
  reportMissedFailure();
  if (!settings().ReportLeaks)
    return;
  if (std::string Left = LiveHandles.format(); !Left.empty())
    std::fprintf(stderr, "ze_portable: leaked: %s\n", Left.c_str());
}

void copyText(StringRef Text, char *To, size_t Room) {
  assert(Room && "there is room for the terminator");
  *llvm::copy(Text.take_front(Room - 1), To) = '\0';
}

Error returnText(StringRef Text, size_t *Size, char *To) {
  if (To && *Size)
    copyText(Text, To, *Size);
  if (!To || !*Size || *Size > Text.size())
    *Size = Text.size() + 1;
  return Error::success();
}

} // namespace zep
