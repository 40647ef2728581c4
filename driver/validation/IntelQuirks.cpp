//===- IntelQuirks.cpp - What Intel's driver does unasked -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IntelQuirks.h"

#include "CommandList.h"
#include "Entry.h"
#include "Memory.h"

using namespace llvm;

namespace zep::strict {
namespace {

constexpr size_t RememberedWrites = 64;
/// The largest copies between pinned and device memory that the host makes.
constexpr size_t HostCopyIn = 64 << 10, HostCopyOut = 4 << 10;

/// Guards Event::SignalledBy.
std::mutex SignallerMutex;

std::optional<backend::MemoryKind> findKind(const void *Address) {
  std::optional<Allocation> Memory = allocations().find(Address);
  return Memory ? std::optional(Memory->Kind) : std::nullopt;
}

bool isMadeDuringCall(const op::Copy &Copy) {
  using enum backend::MemoryKind;
  auto To = findKind(Copy.To), From = findKind(Copy.From);
  if (!To)
    return From.has_value();
  if (To == Device)
    return !From || (From == Host && Copy.Size <= HostCopyIn);
  return To == Host && From == Device && Copy.Size <= HostCopyOut;
}

/// Turns a loss into "not ready", after as long as \p Limit allows.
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
  std::mutex Mutex;
  std::condition_variable Never;
  std::unique_lock Lock(Mutex);
  return Limit.sleep(Never, Lock, [] { return false; });
}

} // namespace

void ListHabits::checkSource(const op::Copy &Copy) const {
  auto From = uintptr_t(Copy.From);
  if (!findKind(Copy.From) && findKind(Copy.To) &&
      any_of(Written, [&](Command::Access Range) {
        return From < uintptr_t(Range.Start) + Range.Size &&
               uintptr_t(Range.Start) < From + Copy.Size;
      }))
    warn("M14", "an unfinished copy writes the malloc memory at " +
                    describe(Copy.From) +
                    ", which a copy without wait events may read at once");
}

Error ListHabits::beforeAppend(CommandList &List, const Command &Next) {
  if (Next.Signal) {
    std::lock_guard Lock(SignallerMutex);
    Next.Signal->SignalledBy = &List;
  }
  if (!List.Runner->isKnownToBeBusy())
    Written.clear();

  const auto *Copy = Next.as<op::Copy>();
  if (Copy && Next.Waits.empty()) {
    checkSource(*Copy);
    if (List.Dev.Part && List.InOrder && isMadeDuringCall(*Copy))
      if (Error Err = afterWait(List, List.Runner->wait(Deadline()), Deadline())
                          .takeError())
        return Err;
  }
  bool IsCopy = Copy || Next.as<op::CopyRect>();
  if (IsCopy && !findKind(Next.accesses().front().Start)) {
    if (Written.size() == RememberedWrites)
      Written.pop_front();
    Written.push_back(Next.accesses().front());
  }
  EndsBehindOtherEngine = IsCopy ? OffloadsCopies : !Next.Waits.empty();
  return Error::success();
}

Expected<bool> ListHabits::afterWait(const CommandList &List,
                                     Expected<bool> Outcome, Deadline Limit) {
  if (Outcome || !List.Dev.Part || !(EndsBehindOtherEngine || Limit.isQuery()))
    return Outcome;
  Expected<bool> Shown = hideLoss(Outcome.takeError(), Limit);
  if (Shown && EndsBehindOtherEngine)
    IsStuck = true;
  return Shown;
}

void releaseFromList(Event &Subject) {
  std::unique_lock Lock(SignallerMutex);
  Ref<Object> List = std::move(Subject.SignalledBy);
  Lock.unlock();
  if (List && !List->is(ObjectKind::CommandList))
    warn("E8",
         "the list that signalled the event was destroyed before the host "
         "had seen or reset the event, which still points to it");
}

Expected<bool> afterWait(Event &Subject, Expected<bool> Outcome,
                         Deadline Limit) {
  if (Outcome && *Outcome)
    releaseFromList(Subject);
  if (Outcome || !Limit.isQuery() || !Subject.Owner.Devices.front()->Part)
    return Outcome;
  return hideLoss(Outcome.takeError(), Limit);
}

} // namespace zep::strict
