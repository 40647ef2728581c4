//===- Schedules.cpp - The orders of ZE_PORTABLE_SCHEDULE -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These are the parts of LazyEngine that only the random, reversed and serial
// schedules use. Each gives an order that a GPU may also take.
//
//===----------------------------------------------------------------------===//

#include "LazyEngine.h"

using namespace llvm;

namespace zep::strict {

std::chrono::microseconds LazyEngine::advanceAtRandom() {
  Scheduler &Shared = scheduler();
  assert(!Shared.Backlogged.empty() && "a command has just been submitted");
  if (!Shared.draw(3)) {
    LazyEngine &Chosen =
        *Shared.Backlogged[Shared.draw(Shared.Backlogged.size())];
    if (!Chosen.Queued.empty())
      Chosen.pursueCommand(
          Chosen.Queued[Shared.draw(Chosen.Queued.size())].Number);
  }
  return std::chrono::microseconds(Shared.draw(16) ? 0 : Shared.draw(200));
}

void LazyEngine::letOthersOvertake(Deadline Limit) {
  if (!usesSchedule(ScheduleChoice::Reversed) || !Unrun)
    return;
  uint64_t Oldest =
      Started.empty() ? Queued.front().Number : Started.begin()->first;
  std::map<uint64_t, std::shared_ptr<Engine>, std::greater<>> Others;
  for (LazyEngine *Other : scheduler().Backlogged)
    if (Other != this && Other->Newest > Oldest)
      Others[Other->Newest] = Other->shared_from_this();
  for (const auto &[Last, Kept] : Others) {
    auto &Other = static_cast<LazyEngine &>(*Kept);
    while (LazyEngine *Blocker = Other.startThrough(Last).Blocker)
      if (!Blocker->finishRunning(Limit))
        return;
    Other.runStarted(Last);
    if (!Other.finishRunning(Limit))
      return;
  }
}

Progress LazyEngine::startNeighbours() {
  for (;;) {
    LazyEngine *First = this;
    for (LazyEngine *Other : scheduler().Backlogged)
      if (Other->Where == Where && !Other->Queued.empty() &&
          Other->Queued.front().Number < First->Queued.front().Number)
        First = Other;
    if (First == this)
      return {true};
    if (Progress Now = First->startThrough(First->Queued.front().Number);
        !Now.Done)
      return {false, Now.Blocker, /*BehindNeighbour=*/true};
  }
}

} // namespace zep::strict
