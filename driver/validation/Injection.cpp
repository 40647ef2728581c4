//===- Injection.cpp - The failures of ZE_PORTABLE_FAIL -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Injection.h"

#include "Context.h"

#include <cinttypes>
#include <cstdio>

using namespace llvm;

namespace zep {

static std::atomic<uint64_t> CountedCalls;
static std::atomic<bool> LossInjected;

bool hasInjectedLoss() { return LossInjected; }

Error makeInjectedLoss() {
  return makeError(ZE_RESULT_ERROR_DEVICE_LOST,
                   "the device is lost, as ZE_PORTABLE_FAIL asks");
}

Error injectFailure(StringRef Call) {
  const std::optional<PlannedFailure> &Plan = settings().ToFail;
  if (!Plan)
    return Error::success();
  if ((Plan->Function.empty() || Plan->Function == Call) &&
      ++CountedCalls == Plan->Call) {
    std::fprintf(stderr, "ze_portable: failing call %" PRIu64 ": %s: %s\n",
                 Plan->Call, Call.str().c_str(), Plan->Kind.str().c_str());
    if (Plan->Result != ZE_RESULT_ERROR_DEVICE_LOST)
      return makeError(Plan->Result, "out of memory, as ZE_PORTABLE_FAIL asks");
    LossInjected = true;
  }
  if (!LossInjected)
    return Error::success();
  // Every call does this, because another thread may have been in the middle of
  // an append when the device was lost.
  for (const Ref<Context> &Owner : Context::all())
    for (const std::shared_ptr<Engine> &Runner : Owner->engines())
      Runner->abandon(makeInjectedLoss());
  interruptSleeps();
  return makeInjectedLoss();
}

void reportMissedFailure() {
  if (settings().ToFail && CountedCalls < settings().ToFail->Call)
    std::fprintf(stderr,
                 "ze_portable: no call failed: there were %" PRIu64 " calls\n",
                 CountedCalls.load());
}

} // namespace zep
