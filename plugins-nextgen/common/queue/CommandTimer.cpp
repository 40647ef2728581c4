//===- CommandTimer.cpp - Timing the commands of a queue ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandTimer.h"

namespace offload {

std::shared_ptr<CommandTimes> CommandTimer::add(StreamTy &Stream,
                                                bool IsReported) {
  std::shared_ptr<CommandTimes> Times = Pool.acquire(Stream);
  if (On && IsReported)
    Unreported = {Unreported.First ? Unreported.First : Times, Times};
  return Times;
}

Error runTimed(ClockTy &Clock, StreamTy &Stream,
               llvm::function_ref<Error(StreamTy &)> Command, bool OnHost,
               std::shared_ptr<CommandTimes> Times) {
  assert((OnHost || Stream.getSync()) && "the stream cannot time commands");
  auto RunOnHost = [&]() -> Error {
    Expected<int64_t> Lead = Clock.getLead();
    if (!Lead)
      return Lead.takeError();
    uint64_t Start = getHostTime();
    if (Error Err = Command(Stream))
      return Err;
    Times->set(Interval{Start + *Lead, getHostTime() + *Lead, *Lead});
    return Error::success();
  };
  Error Err = OnHost ? RunOnHost() : Stream.getSync()->time(Command, Times);
  if (Err)
    Times->setNotRun();
  return Err;
}

} // namespace offload
