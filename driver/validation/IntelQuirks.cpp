//===- IntelQuirks.cpp - Pitfalls of Intel's driver -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IntelQuirks.h"

#include "Arguments.h"
#include "Injection.h"
#include "LazyEngine.h"

using namespace llvm;

namespace zep::strict {
namespace {

constexpr size_t RememberedWrites = 64;
/// Up to these sizes, Intel's driver copies between pinned and device memory on
/// the host, during the call.
constexpr size_t HostCopyIn = 64 << 10, HostCopyOut = 4 << 10;

/// The state of an immediate list.
struct ListQuirks : ObjectState {
  /// The latest ranges of ordinary host memory that copies have written since
  /// the list was last idle. Only the appending thread uses this.
  std::deque<Command::Access> Written;
  /// Whether a GPU would have the last command wait for another of its engines.
  std::atomic<bool> EndsBehindOtherEngine = false;
  std::atomic<bool> IsStuck = false;
};

/// The state of an event.
struct EventQuirks : ObjectState {
  offload::BlockingMutex Mutex;
  /// The immediate list that signals the event, until the host sees that
  /// signal.
  Ref<Object> SignalledBy GUARDED_BY(Mutex);
};

/// Sets the list that signals \p Subject, and returns the previous one.
Ref<Object> exchangeSignaller(Event &Subject, Ref<Object> List) {
  auto &State = stateOf<EventQuirks>(Subject);
  offload::ScopedLock Lock(State.Mutex);
  return std::exchange(State.SignalledBy, std::move(List));
}

/// Returns nothing for ordinary host memory.
std::optional<backend::MemoryKind> findKind(const void *Address) {
  std::optional<Allocation> Memory = allocations().find(Address);
  return Memory ? std::optional(Memory->Kind) : std::nullopt;
}

/// Whether Intel's driver finishes \p Copy before the append call returns.
bool isMadeDuringCall(const op::Copy &Copy) {
  using enum backend::MemoryKind;
  auto To = findKind(Copy.To), From = findKind(Copy.From);
  if (!To)
    return From.has_value();
  if (To == Device)
    return !From || (From == Host && Copy.Size <= HostCopyIn);
  return To == Host && From == Device && Copy.Size <= HostCopyOut;
}

/// If \p Err says that a kernel has faulted, waits until \p Limit and answers
/// "not ready". Returns any other error.
Expected<bool> hideLoss(Error Err, Deadline Limit) {
  bool IsLoss = false;
  Err = handleErrors(std::move(Err),
                     [&](std::unique_ptr<ResultError> Failed) -> Error {
                       IsLoss = Failed->Code == ZE_RESULT_ERROR_DEVICE_LOST;
                       return Error(std::move(Failed));
                     });
  if (!IsLoss || hasInjectedLoss())
    return Err;
  consumeError(std::move(Err));
  if (Limit.isNever())
    return violation("D9", ZE_RESULT_ERROR_DEVICE_LOST,
                     "this wait, behind a kernel that has faulted, would never "
                     "end; give it a timeout, and ask zeDeviceGetStatus");
  offload::BlockingMutex Mutex;
  offload::ScopedLock Lock(Mutex);
  return Notifier().sleep(Mutex, Limit);
}

void checkCopySource(const ListQuirks &State, const op::Copy &Copy) {
  if (!findKind(Copy.From) && findKind(Copy.To) &&
      any_of(State.Written, [&](Command::Access Range) {
        return Range.overlaps({Copy.From, Copy.Size});
      }))
    warn("M14", "an unfinished copy writes the malloc memory at " +
                    formatAddress(Copy.From) +
                    ", which a copy without wait events may read at once");
}

} // namespace

Error applyQuirksToAppend(CommandList &List, const Command &Next) {
  auto &State = stateOf<ListQuirks>(List);
  if (Next.Signal)
    exchangeSignaller(*Next.Signal, &List);
  if (!LazyEngine::from(List.engine()).isBusy())
    State.Written.clear();

  const auto *Copy = Next.as<op::Copy>();
  if (Copy && Next.Waits.empty()) {
    checkCopySource(State, *Copy);
    if (List.Dev.Part && List.InOrder && isMadeDuringCall(*Copy))
      if (Error Err = waitWithQuirks(List, Deadline()).takeError())
        return Err;
  }
  bool IsCopy = Copy || Next.as<op::CopyRect>();
  if (IsCopy && !findKind(Next.accesses().front().Start)) {
    if (State.Written.size() == RememberedWrites)
      State.Written.pop_front();
    State.Written.push_back(Next.accesses().front());
  }
  State.EndsBehindOtherEngine =
      IsCopy ? List.HasCopyOffloadHint : !Next.Waits.empty();
  return Error::success();
}

Expected<bool> waitWithQuirks(CommandList &List, Deadline Limit) {
  Expected<bool> Outcome = List.engine().wait(Limit);
  auto &State = stateOf<ListQuirks>(List);
  if (Outcome || !List.Dev.Part ||
      !(State.EndsBehindOtherEngine || Limit.isQuery()))
    return Outcome;
  Expected<bool> Shown = hideLoss(Outcome.takeError(), Limit);
  if (Shown && State.EndsBehindOtherEngine)
    State.IsStuck = true;
  return Shown;
}

Expected<bool> waitWithQuirks(Event &Subject, Deadline Limit) {
  Expected<bool> Outcome = waitLazily(Subject, Limit);
  if (Outcome && *Outcome)
    detachFromSignaller(Subject);
  if (Outcome || !Limit.isQuery() || !Subject.Owner.Devices.front()->Part)
    return Outcome;
  return hideLoss(Outcome.takeError(), Limit);
}

bool isStuck(const CommandList &List) {
  return stateOf<ListQuirks>(List).IsStuck;
}

void detachFromSignaller(Event &Subject) {
  Ref<Object> List = exchangeSignaller(Subject, nullptr);
  if (List && !List->hasHandle())
    warn("E8",
         "the list that signalled the event was destroyed before the host "
         "had seen or reset the event, which still points to it");
}

} // namespace zep::strict
