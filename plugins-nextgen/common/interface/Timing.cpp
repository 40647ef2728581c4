//===- Timing.cpp - When commands ran -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Timing.h"

#include "Stream.h"

namespace offload {

void CommandTimes::set(Expected<Interval> Result) {
  assert(!isKnown() && "the times of a command are set once");
  if (Result)
    Known = *Result;
  else
    Failed = std::make_unique<Failure>(Failure::take(Result.takeError()));
  IsSet.store(true, std::memory_order_release);
}

void CommandTimes::setNotRun() {
  set(makeError(OL_ERRC_BACKEND_FAILURE, "the command did not run"));
}

Expected<std::optional<Interval>> CommandTimes::read() const {
  if (!isKnown())
    if (std::shared_ptr<TimeSourceTy> Reader = Source->lock())
      Reader->collect();
  if (!isKnown())
    return std::nullopt;
  if (Failed)
    return Failed->toError();
  return Known;
}

std::shared_ptr<CommandTimes> CommandTimesPool::acquire(StreamTy &Stream) {
  if (!Current || Taken == Current->Times.size()) {
    auto New = std::make_shared<Block>();
    if (StreamSyncTy *Sync = Stream.getSync())
      New->Source = Sync->getTimeSource();
    Current = std::move(New);
    Taken = 0;
  }
  CommandTimes &Next = Current->Times[Taken++];
  Next.Source = &Current->Source;
  Next.Submitted = getHostTime();
  return {Current, &Next};
}

} // namespace offload
