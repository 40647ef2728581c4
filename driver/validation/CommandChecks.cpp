//===- CommandChecks.cpp - The objects and memory of a command ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandChecks.h"

#include "Arguments.h"
#include "GuardedAllocator.h"
#include "Image.h"
#include "ObjectState.h"
#include "PageProtection.h"
#include "Report.h"

#include <sys/mman.h>

using namespace llvm;

namespace zep::strict {
namespace {

constexpr ze_result_t Invalid = ZE_RESULT_ERROR_INVALID_ARGUMENT;

/// Each of these warnings is given once for a kernel.
struct LaunchWarnings : ObjectState {
  std::atomic<bool> OfPointer = false, OfValue = false;
};

/// The state of an event whose scope does not include the host.
struct EventScope : ObjectState {
  /// Whether the event's command writes memory that the host can read.
  std::atomic<bool> HidesWrites = false;
};

/// Checks that the objects which \p Next uses are live, and belong to the
/// list's context and device.
Error checkObjects(const CommandList &List, const Command &Next) {
  SmallVector<std::pair<const Object *, const Context *>> Used;
  auto AddEvent = [&](const Event *Subject) {
    if (Subject)
      Used.emplace_back(Subject, &Subject->Owner);
  };
  AddEvent(Next.Signal);
  for (ze_event_handle_t Wait : Next.Waits)
    AddEvent(&unwrap(Wait));
  if (const auto *Reset = Next.as<op::Reset>())
    AddEvent(Reset->Subject);
  if (const auto *Launch = Next.as<op::Launch>())
    Used.emplace_back(Launch->Source, &Launch->Source->Mod.Owner);
  for (const Ref<Object> &Each : Next.Resources)
    if (const auto *Given = static_cast<const Resource *>(Each.get())) {
      if (!Given->Dev.contains(List.Dev))
        return violation("M9", Invalid,
                         Twine("the ") + kindName(Given->kind()) +
                             " was made for another device");
      Used.emplace_back(Given, &Given->Owner);
    }
  for (auto [Subject, Owner] : Used) {
    const char *Name = kindName(Subject->kind());
    if (!Subject->hasHandle())
      return violation("D1", Invalid,
                       Twine("the list uses a destroyed ") + Name);
    if (Owner != &List.Owner)
      return violation("M10", Invalid,
                       Twine("the ") + Name +
                           " and the list are of different contexts");
  }
  return Error::success();
}

/// Checks that \p List may access \p Range, which must be memory of \p Owner if
/// the driver allocated it.
Error checkAccess(const CommandList &List, const Context &Owner,
                  Command::Access Range) {
  if (quarantine().find(Range.Start))
    return violation("M5", Invalid,
                     formatAddress(Range.Start) + " has been freed");
  std::optional<Allocation> Memory = allocations().find(Range.Start);
  if (!Memory)
    return Error::success();
  // Imported memory is still the client's own, which any context may copy.
  if (Memory->Origin == Allocation::Imported)
    return Error::success();
  if (Memory->Owner != &Owner)
    return violation("M10", Invalid,
                     formatAddress(Range.Start) +
                         " belongs to another context");
  if (Memory->Kind == backend::MemoryKind::Device &&
      !List.Dev.canAccess(*Memory->Dev))
    return violation("M9", Invalid,
                     formatAddress(Range.Start) + " is on device " +
                         Twine(Memory->Dev->Index) + ", which device " +
                         Twine(List.Dev.Index) + " cannot access");
  size_t Offset = static_cast<const uint8_t *>(Range.Start) - Memory->Start;
  if (Range.Size > Memory->Size - Offset)
    return violation("M12", Invalid,
                     Twine(Range.Size) + " bytes at offset " + Twine(Offset) +
                         " run past an allocation of " + Twine(Memory->Size));
  return Error::success();
}

/// Whether \p Address is in a mapped page that the driver does not know.
/// Clients also pass integers in pointer arguments, but those rarely point to a
/// mapped page.
bool isOrdinaryHostMemory(const void *Address) {
  auto Before = reinterpret_cast<const void *>(uintptr_t(Address) - 1);
  if (allocations().find(Address) || allocations().find(Before))
    return false;
  auto Page =
      reinterpret_cast<void *>(alignDown(uintptr_t(Address), pageSize()));
  unsigned char Resident = 0;
  return mincore(Page, 1, &Resident) == 0;
}

/// Warns if an argument that is passed by value holds the address of memory
/// that is not resident. On the CPU, a kernel that touches such device memory
/// also faults.
void scanValues(const op::Launch &Launch, ArrayRef<uint8_t> Bytes,
                ArrayRef<Command::Access> Pointers) {
  Kernel &Source = *Launch.Source;
  for (auto [Index, Argument, Offset] :
       enumerate(Source.Info.Arguments, Source.Layout.Offsets)) {
    if (Argument.Kind != compiler::ArgumentKind::Value)
      continue;
    for (size_t At = 0; At + sizeof(void *) <= Argument.Size;
         At += sizeof(void *)) {
      const void *Address = nullptr;
      std::memcpy(&Address, &Bytes[Offset + At], sizeof(void *));
      std::optional<Allocation> Memory = allocations().find(Address);
      if (Memory && Memory->Owner == &Source.Mod.Owner &&
          !isResident(*Memory, Launch, Pointers) &&
          !stateOf<LaunchWarnings>(Source).OfValue.exchange(true))
        warn("M1",
             "argument " + Twine(Index) + " of '" + Source.Info.Name +
                 "' holds " + formatAddress(Address) +
                 ", which needs an indirect-access flag or explicit residency");
    }
  }
}

Error checkLaunch(const op::Launch &Launch, ArrayRef<uint8_t> Bytes,
                  ArrayRef<Command::Access> Pointers) {
  Kernel &Source = *Launch.Source;
  scanValues(Launch, Bytes, Pointers);
  std::atomic<bool> &Warned = stateOf<LaunchWarnings>(Source).OfPointer;
  for (Command::Access Pointer : Pointers)
    if (!Warned && Pointer.Start && isOrdinaryHostMemory(Pointer.Start)) {
      Warned = true;
      warn("M3", "'" + Source.Info.Name + "' is launched with " +
                     formatAddress(Pointer.Start) +
                     ", ordinary host memory that it must not touch");
    }
  if (Source.Mod.info().Options.LargeBuffers)
    return Error::success();
  for (const Allocation &Large : oversized().ownedBy(Source.Mod.Owner)) {
    bool Foreign = Large.Kind == backend::MemoryKind::Device &&
                   !Source.Dev.canAccess(*Large.Dev);
    if ((Launch.Indirect & Large.indirectFlag() && !Foreign) ||
        any_of(Pointers, [&](auto Range) { return Large.covers(Range.Start); }))
      return violation("M7", Invalid,
                       "'" + Source.Info.Name + "' can reach a buffer of " +
                           Twine(Large.Size) +
                           " bytes, but was built without "
                           "-ze-opt-greater-than-4GB-buffer-required");
  }
  return Error::success();
}

/// Whether \p Work is known to write memory that the host can read. What a
/// kernel writes is not known.
bool writesForHost(const Command &Work) {
  const auto *Box = Work.as<op::CopyRect>();
  if (!Work.hasWork() || Work.as<op::Launch>() || (Box && Box->ToImage))
    return false;
  std::optional<Allocation> Memory =
      allocations().find(Work.accesses().front().Start);
  return !Memory || Memory->Kind != backend::MemoryKind::Device;
}

} // namespace

Error checkCommand(const CommandList &List, const Command &Next) {
  if (Error Err = checkObjects(List, Next))
    return Err;
  SmallVector<Command::Access> Ranges = Next.accesses();
  const auto *Copy = Next.as<op::Copy>();
  for (Command::Access Range : Ranges) {
    bool IsForeign = Copy && Copy->SourceOwner && Range.Start == Copy->From;
    if (Error Err = checkAccess(
            List, IsForeign ? *Copy->SourceOwner : List.Owner, Range))
      return Err;
  }
  if (const auto *Fill = Next.as<op::Fill>();
      Fill && uintptr_t(Fill->To) % Next.Bytes.size())
    return violation("M8", ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                     formatAddress(Fill->To) +
                         " is not aligned to the pattern's " +
                         Twine(Next.Bytes.size()) + " bytes");
  if (Next.Signal && !Next.Signal->HostScope)
    stateOf<EventScope>(*Next.Signal).HidesWrites = writesForHost(Next);
  if (const auto *Launch = Next.as<op::Launch>())
    return checkLaunch(*Launch, Next.Bytes, Ranges);
  return Error::success();
}

Error checkHostWait(Event &Subject) {
  if (!Subject.HostVisible)
    return violation("E2", ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                     "the event's pool is not visible to the host");
  if (stateOf<EventScope>(Subject).HidesWrites.exchange(false))
    warn("E2", "the event lacks the host's scope, so the host may not see what "
               "its command wrote");
  return Error::success();
}

} // namespace zep::strict
