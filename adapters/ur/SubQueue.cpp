//===- SubQueue.cpp - The in-order queues behind a UR queue ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SubQueue.h"

namespace adapter {

void SubQueue::markSucceeded(uint64_t Number) {
  for (uint64_t Old = LastSucceeded;
       Old < Number && !LastSucceeded.compare_exchange_weak(Old, Number);)
    ;
}

Expected<SubQueue &> SubQueueSet::add(OwnedQueue Offload) {
  assert(Open.size() < MaxOpen && "there is room for an open sub-queue");
  if (!Offload)
    if (Error Err = check(create(Offload, olCreateQueue, Device)))
      return Err;
  if (IsTimed)
    if (Error Err = check(olxSetQueueTiming(Offload.get(), true)))
      return Err;
  SubQueue &New = All.emplace_back();
  New.Offload = std::move(Offload);
  Open.push_back(&New);
  MaybeBusy.insert(&New);
  Unjoined.insert(&New);
  return New;
}

Expected<SubQueue &> SubQueueSet::choose(const NativeWaits &Blockers) {
  if (auto Same = ByBlockers.find(Blockers); Same != ByBlockers.end())
    return *Same->second;

  // A native command can block even the first sub-queue.
  bool SkipsFirst = Blockers || All.front().isBlocked();
  auto Candidates = ArrayRef(Open).drop_front(SkipsFirst);
  for (SubQueue *Sub : Candidates)
    if (Sub->isIdle())
      return *Sub;
  // Asking the driver which one has finished would cost more than a launch.
  if (Open.size() == MaxOpen)
    return *Candidates[NextInTurn++ % Candidates.size()];

  if (Spare.empty() && SetAside.size() >= NextReclaim)
    if (Error Err = reclaim())
      return Err;
  if (Spare.empty())
    return add();
  Open.push_back(Spare.back());
  Spare.pop_back();
  return *Open.back();
}

Error SubQueueSet::reclaim() {
  for (SubQueue *Sub : SetAside) {
    bool IsEmpty = false;
    if (!Sub->isIdle())
      if (Error Err = query(IsEmpty, olGetQueueInfo, Sub->Offload.get(),
                            OL_QUEUE_INFO_EMPTY))
        return Err;
    if (IsEmpty)
      Sub->markSucceeded(Sub->LastSubmitted);
  }
  llvm::erase_if(SetAside, [&](SubQueue *Sub) {
    if (!Sub->isIdle())
      return false;
    removeFromIndex(*Sub);
    Spare.push_back(Sub);
    return true;
  });
  // Doubling keeps the total number of queries linear.
  NextReclaim = std::max<size_t>(2 * SetAside.size(), 1);
  return Error::success();
}

void SubQueueSet::removeFromIndex(SubQueue &Sub) {
  auto Entry = ByBlockers.find(Sub.Blockers);
  if (Entry != ByBlockers.end() && Entry->second == &Sub)
    ByBlockers.erase(Entry);
}

void SubQueueSet::noteCommand(SubQueue &Target, NativeWaits Blockers) {
  assert(Target.LastSucceeded <= Target.LastSubmitted &&
         "only a submitted command can succeed");
  assert(All.size() == Open.size() + SetAside.size() + Spare.size() &&
         "each sub-queue is open, set aside or spare");
  ++Target.LastSubmitted;
  bool IsFirst = &Target == Open.front();
  if (!IsFirst) {
    MaybeBusy.insert(&Target);
    Unjoined.insert(&Target);
  }
  if (!Blockers)
    return;

  removeFromIndex(Target);
  Blockers.add(Target.getBlockers());
  Target.Blockers = std::move(Blockers);
  Target.LastBlocked = Target.LastSubmitted;
  if (IsFirst)
    return;
  ByBlockers[Target.Blockers] = &Target;
  if (auto *At = llvm::find(Open, &Target); At != Open.end()) {
    Open.erase(At);
    SetAside.push_back(&Target);
  }
}

ArrayRef<SubQueue *> SubQueueSet::getBusy() {
  MaybeBusy.remove_if(
      [&](SubQueue *Sub) { return Sub != Open.front() && Sub->isIdle(); });
  assert(MaybeBusy.front() == Open.front() && "the first is never removed");
  return MaybeBusy.getArrayRef().drop_front(Open.front()->isIdle());
}

void SubQueueSet::noteJoined(SubQueue &Target) {
  Unjoined.clear();
  Unjoined.insert(Open.front());
  Unjoined.insert(&Target);
}

} // namespace adapter
