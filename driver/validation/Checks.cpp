//===- Checks.cpp - Checks that only strict mode makes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Checks.h"

#include "CommandList.h"
#include "Entry.h"
#include "GuardedMemory.h"
#include "Image.h"
#include "Kernel.h"

#include <sys/mman.h>

using namespace llvm;

namespace zep::strict {
namespace {

constexpr ze_result_t Invalid = ZE_RESULT_ERROR_INVALID_ARGUMENT;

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
    Used.emplace_back(Launch->Source, &Launch->Source->Home.Owner);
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
    if (!Subject->is(Subject->kind()))
      return violation("D1", Invalid,
                       Twine("the list uses a destroyed ") + Name);
    if (Owner != &List.Owner)
      return violation("M10", Invalid,
                       Twine("the ") + Name +
                           " and the list are of different contexts");
  }
  return Error::success();
}

Error checkAccess(const CommandList &List, const Context &Owner,
                  Command::Access Range) {
  if (quarantine().find(Range.Start))
    return violation("M5", Invalid, describe(Range.Start) + " has been freed");
  std::optional<Allocation> Memory = allocations().find(Range.Start);
  if (!Memory)
    return Error::success();
  // Mapped system memory is still the client's own, to copy in any context.
  if (Memory->From == Allocation::Imported)
    return Error::success();
  if (Memory->Owner != &Owner)
    return violation("M10", Invalid,
                     describe(Range.Start) + " belongs to another context");
  if (Memory->Kind == backend::MemoryKind::Device &&
      !List.Dev.canAccess(*Memory->Home))
    return violation("M9", Invalid,
                     describe(Range.Start) + " is on device " +
                         Twine(Memory->Home->Index) + ", which device " +
                         Twine(List.Dev.Index) + " cannot access");
  size_t Offset = static_cast<const uint8_t *>(Range.Start) - Memory->Start;
  if (Range.Size > Memory->Size - Offset)
    return violation("M12", Invalid,
                     Twine(Range.Size) + " bytes at offset " + Twine(Offset) +
                         " run past an allocation of " + Twine(Memory->Size));
  return Error::success();
}

/// Clients pass integers in pointer arguments, and those are rarely mapped.
bool isOrdinaryHostMemory(const void *Address) {
  auto Before = reinterpret_cast<const void *>(uintptr_t(Address) - 1);
  if (allocations().find(Address) || allocations().find(Before))
    return false;
  auto Page =
      reinterpret_cast<void *>(alignDown(uintptr_t(Address), pageSize()));
  unsigned char Resident = 0;
  return mincore(Page, 1, &Resident) == 0;
}

/// Looks in the values for addresses of memory that is not resident. A kernel
/// that touches device memory of that sort is also caught in the act.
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
      if (Memory && Memory->Owner == &Source.Home.Owner &&
          !isResident(*Memory, Launch, Pointers) &&
          !Source.WarnedOfValue.exchange(true))
        warn("M1",
             "argument " + Twine(Index) + " of '" + Source.Info.Name +
                 "' holds " + describe(Address) +
                 ", which needs an indirect-access flag or explicit residency");
    }
  }
}

Error checkLaunch(const op::Launch &Launch, ArrayRef<uint8_t> Bytes,
                  ArrayRef<Command::Access> Pointers) {
  Kernel &Source = *Launch.Source;
  scanValues(Launch, Bytes, Pointers);
  for (Command::Access Pointer : Pointers)
    if (!Source.WarnedOfPointer && Pointer.Start &&
        isOrdinaryHostMemory(Pointer.Start)) {
      Source.WarnedOfPointer = true;
      warn("M3", "'" + Source.Info.Name + "' is launched with " +
                     describe(Pointer.Start) +
                     ", ordinary host memory that it must not touch");
    }
  if (Source.Home.info().Options.LargeBuffers)
    return Error::success();
  for (const Allocation &Large : oversized().ownedBy(Source.Home.Owner)) {
    bool Foreign = Large.Kind == backend::MemoryKind::Device &&
                   !Source.Dev.canAccess(*Large.Home);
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

/// What a kernel writes is not known.
bool writesForHost(const Command &Work) {
  const auto *Box = Work.as<op::CopyRect>();
  if (!Work.hasWork() || Work.as<op::Launch>() || (Box && Box->ToImage))
    return false;
  std::optional<Allocation> Memory =
      allocations().find(Work.accesses().front().Start);
  return !Memory || Memory->Kind != backend::MemoryKind::Device;
}

bool isBusy(const Object &Subject) {
  switch (Subject.kind()) {
  case ObjectKind::Fence:
    return static_cast<const Fence &>(Subject).Signal->PendingUses;
  case ObjectKind::CommandList:
  case ObjectKind::CommandQueue:
    if (const auto &Runner = static_cast<const Submitter &>(Subject).Runner)
      return Runner->isKnownToBeBusy();
    [[fallthrough]];
  default:
    return Subject.PendingUses;
  }
}

} // namespace

Error checkCommand(const CommandList &List, const Command &Next) {
  if (Error Err = checkObjects(List, Next))
    return Err;
  SmallVector<Command::Access> Ranges = Next.accesses();
  const auto *Copy = Next.as<op::Copy>();
  for (Command::Access Range : Ranges) {
    bool Lent = Copy && Copy->SourceOwner && Range.Start == Copy->From;
    if (Error Err =
            checkAccess(List, Lent ? *Copy->SourceOwner : List.Owner, Range))
      return Err;
  }
  if (const auto *Fill = Next.as<op::Fill>();
      Fill && uintptr_t(Fill->To) % Next.Bytes.size())
    return violation("M8", ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                     describe(Fill->To) + " is not aligned to the pattern's " +
                         Twine(Next.Bytes.size()) + " bytes");
  if (Next.Signal && !Next.Signal->HostScope)
    Next.Signal->HidesWrites = writesForHost(Next);
  if (const auto *Launch = Next.as<op::Launch>())
    return checkLaunch(*Launch, Next.Bytes, Ranges);
  return Error::success();
}

Error checkHostWait(Event &Subject) {
  if (!Subject.HostVisible)
    return violation("E2", ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                     "the event's pool is not visible to the host");
  if (Subject.HidesWrites.exchange(false))
    warn("E2", "the event lacks the host's scope, so the host may not see what "
               "its command wrote");
  return Error::success();
}

Error checkLink(const Module &Importer, ArrayRef<Module *> Modules) {
  auto Check = [&](const auto &Exports, bool Enabled,
                   const char *Option) -> Error {
    for (const auto &Export : Exports)
      if (!Enabled && is_contained(Importer.ownInfo().Imports, Export.Name))
        return violation("K6", ZE_RESULT_ERROR_MODULE_LINK_FAILURE,
                         "'" + Export.Name + "' is exported only with " +
                             Option);
    return Error::success();
  };
  for (const Module *Exporter : Modules) {
    const compiler::ProgramInfo &Info = Exporter->ownInfo();
    if (Error Err = Check(Info.Functions, Info.Options.ExportFunctions,
                          "-library-compilation"))
      return Err;
    auto Variables = make_filter_range(
        Info.Globals, [](const auto &Global) { return Global.Exported; });
    if (Error Err = Check(Variables, Info.Options.ExportGlobals,
                          "-ze-take-global-address"))
      return Err;
  }
  return Error::success();
}

Error checkDestroy(const Object &Subject) {
  const char *Name = kindName(Subject.kind());
  if (Subject.kind() == ObjectKind::CommandList &&
      static_cast<const CommandList &>(Subject).Habits.IsStuck)
    return violation("D9", ZE_RESULT_ERROR_DEVICE_LOST,
                     "this would wait for ever for commands behind a kernel "
                     "that has faulted");
  if (isBusy(Subject))
    return violation("D1", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                     Twine("the ") + Name +
                         " is used by commands that no wait has covered");
  std::string Left = Subject.Children.spell();
  if (Left.empty())
    return Error::success();
  return violation("D1", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                   Twine("the ") + Name + " still has " + Left);
}

} // namespace zep::strict
