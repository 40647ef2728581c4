//===- StrictMode.cpp - The hooks of strict mode --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This file connects each hook to the part of strict mode that serves it, and
// holds the checks that are too small for a file of their own. The core itself
// enforces the rules that cost nothing to check, in any mode.
//
//===----------------------------------------------------------------------===//

#include "StrictMode.h"

#include "Callers.h"
#include "CommandChecks.h"
#include "CommandQueue.h"
#include "GuardedAllocator.h"
#include "Image.h"
#include "IntelQuirks.h"
#include "LazyEngine.h"
#include "PageProtection.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace zep::strict {
namespace {

// These are the limits of most Intel GPUs.
constexpr uint32_t UsualLocalMemory = 64 << 10;
constexpr uint64_t UsualMaxAllocation = uint64_t(4) << 30;
constexpr TimerFacts UsualTimer{12'500'000, 36, 32};

/// The state of a device: what is added to the readings of each DeviceClock.
struct ClockOffsets : ObjectState {
  std::once_flag Chosen[2];
  uint64_t Offset[2] = {};
};

/// The state of an event pool.
struct TakenSlots : ObjectState {
  offload::BlockingMutex Mutex;
  DenseSet<uint64_t> Slots GUARDED_BY(Mutex);
};

/// The state of a kernel.
struct GroupSizeWarning : ObjectState {
  std::atomic<bool> Given = false;
};

/// Whether a command that no wait has covered uses \p Subject.
bool isInUse(const Object &Subject) {
  switch (Subject.kind()) {
  case ObjectKind::Fence:
    return isInUse(*static_cast<const Fence &>(Subject).Signal);
  case ObjectKind::CommandList:
  case ObjectKind::CommandQueue:
    if (const auto &Queue = static_cast<const Submitter &>(Subject);
        Queue.hasEngine())
      return LazyEngine::from(Queue.engine()).isBusy();
    [[fallthrough]];
  default:
    return stateOf<Dependents>(Subject).Commands;
  }
}

/// Checks that \p Subject is idle and has no children.
Error checkDestroy(const Object &Subject) {
  const char *Name = kindName(Subject.kind());
  if (Subject.kind() == ObjectKind::CommandList &&
      isStuck(static_cast<const CommandList &>(Subject)))
    return violation("D9", ZE_RESULT_ERROR_DEVICE_LOST,
                     "this would wait for ever for commands behind a kernel "
                     "that has faulted");
  if (isInUse(Subject))
    return violation("D1", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                     Twine("the ") + Name +
                         " is used by commands that no wait has covered");
  HandleCounts &Children = stateOf<Dependents>(Subject).Children;
  if (Subject.kind() == ObjectKind::Context)
    Children.Allocations =
        count_if(allocations().ownedBy(static_cast<const Context &>(Subject)),
                 [](const Allocation &Block) {
                   return Block.Origin != Allocation::Variable;
                 });
  std::string Left = Children.format();
  if (Left.empty())
    return Error::success();
  return violation("D1", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                   Twine("the ") + Name + " still has " + Left);
}

Error refuseUnexported(ze_result_t Code, StringRef Name, const char *Option) {
  return violation("K6", Code,
                   "'" + Name + "' is exported only with " + Option);
}

class StrictHooks final : public Hooks {
  Error enterCall(const ApiFunction &Function,
                  ArrayRef<Required> Arguments) override {
    CurrentCall = Function.Name;
    return admitCall(Function, Arguments);
  }
  void leaveCall() override { strict::leaveCall(); }
  void ruleBroken(const char *Rule, const char *Call,
                  const Twine &Text) override {
    report(Rule, Call, Text);
  }
  void driverFinalized() override { AfterFinalizer = true; }
  void runHostFunction(void (*Function)(void *), void *Data) override {
    SaveAndRestore Inside(InHostFunction, true);
    Function(Data);
  }

  void handleCreated(const Object &Subject) override {
    if (const Object *Parent = Subject.parent())
      ++stateOf<Dependents>(*Parent).Children[Subject.kind()];
  }
  Error beforeDestroy(Object &Subject) override {
    if (Error Err = checkDestroy(Subject))
      return Err;
    if (const Object *Parent = Subject.parent())
      --stateOf<Dependents>(*Parent).Children[Subject.kind()];
    if (Subject.kind() == ObjectKind::Event) {
      auto &Taken = stateOf<TakenSlots>(*Subject.parent());
      offload::ScopedLock Lock(Taken.Mutex);
      Taken.Slots.erase(static_cast<Event &>(Subject).Slot);
    }
    return Error::success();
  }
  void objectDeleted(const Object *Address) override { dropStates(Address); }

  backend::KernelChecks getKernelChecks() override {
    return {.Barriers = true,
            .LockStep = settings().LockStep,
            .Report = [](const char *Rule, const Twine &Text) {
              report(Rule, "zeCommandListAppendLaunchKernel", Text);
            }};
  }
  void restrictDevice(DeviceDescription &Description) override {
    Description.ReachesSystemMemory = false;
    // A limit that the profile sets stays as it is.
    const std::optional<ImitatedCards> &Cards = settings().ActiveProfile->Cards;
    if (!Cards)
      Description.MaxAllocation =
          std::min(Description.MaxAllocation, UsualMaxAllocation);
    if (!Cards || !Cards->Part) {
      Description.Facts.LocalMemorySize =
          std::min(Description.Facts.LocalMemorySize, UsualLocalMemory);
      Description.Timer = UsualTimer;
    }
  }
  /// The two clocks differ, and the bits above the valid ones hold junk. A
  /// clock that can wrap does so during the first timed command, or in the
  /// first millisecond.
  uint64_t presentTicks(const Device &Dev, DeviceClock Clock,
                        uint64_t Ticks) override {
    constexpr uint64_t JunkBits = 0xa5a5a5a5a5a5a5a5;
    uint64_t Valid = Dev.validTickBits(Clock);
    auto &State = stateOf<ClockOffsets>(Dev);
    uint64_t &Offset = State.Offset[size_t(Clock)];
    std::call_once(State.Chosen[size_t(Clock)], [&] {
      uint64_t UntilWrap =
          Clock == DeviceClock::Kernel ? 1 : Dev.Timer.TicksPerSecond / 1000;
      Offset = Valid == UINT64_MAX ? UntilWrap << 40 : -UntilWrap - Ticks;
    });
    return ((Ticks + Offset) & Valid) | (JunkBits & ~Valid);
  }

  std::shared_ptr<Engine>
  makeEngine(const HardwareQueue &Where,
             std::unique_ptr<backend::Stream> Stream) override {
    return std::make_shared<LazyEngine>(Where, std::move(Stream));
  }
  Error checkCommand(const CommandList &List, const Command &Next) override {
    return strict::checkCommand(List, Next);
  }
  Error beforeSubmit(CommandList &List, const Command &Next) override {
    return applyQuirksToAppend(List, Next);
  }
  Error checkReset(const CommandList &List) override {
    if (stateOf<Dependents>(List).Commands)
      return violation("L5", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                       "a queue has not finished the list");
    return Error::success();
  }
  Expected<bool> waitForList(CommandList &List, Deadline Limit) override {
    return waitWithQuirks(List, Limit);
  }

  Error takeEventSlot(const EventPool &Pool, uint32_t Index) override {
    auto &Taken = stateOf<TakenSlots>(Pool);
    offload::ScopedLock Lock(Taken.Mutex);
    if (!Taken.Slots.insert(Index).second)
      return violation("E4", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "slot " + Twine(Index) + " already holds an event");
    return Error::success();
  }
  Error checkHostWait(Event &Subject) override {
    return strict::checkHostWait(Subject);
  }
  Error signalEvent(Event &Subject) override { return signalLazily(Subject); }
  Error resetEvent(Event &Subject) override {
    detachFromSignaller(Subject);
    return resetLazily(Subject);
  }
  Expected<bool> waitForEvent(Event &Subject, Deadline Limit) override {
    return waitWithQuirks(Subject, Limit);
  }

  Expected<void *> allocate(Allocation &New) override {
    return allocateGuarded(New);
  }
  Error release(const Allocation &Old) override { return releaseGuarded(Old); }
  Error checkFree(Context &Owner, const Allocation &Old) override {
    for (const std::shared_ptr<Engine> &User : Owner.engines())
      if (LazyEngine::from(*User).isUsing(Old))
        return violation("M5", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                         "an unfinished command may use " +
                             formatAddress(Old.Start));
    return Error::success();
  }
  Error withAccess(const Allocation &Block,
                   function_ref<Error()> Work) override {
    return strict::withAccess(Block, Work);
  }
  Error pagesAdded(Device &Dev, MutableArrayRef<uint8_t> Pages,
                   bool AreVariables) override {
    return protectPages(Dev, Pages, AreVariables);
  }
  void pagesRemoved(MutableArrayRef<uint8_t> Pages) override {
    unprotectPages(Pages);
  }
  void setResident(const Device &Dev, const void *Start, size_t Size,
                   bool Resident) override {
    strict::setResident(Dev, {Start, Size}, Resident);
  }
  void imageAllocated(MutableArrayRef<uint8_t> Memory) override {
    fillWithJunk(Memory);
  }
  Error checkImagePitches(const Image &Subject, size_t RowPitch,
                          size_t SlicePitch) override {
    if ((RowPitch && Subject.Type == ZE_IMAGE_TYPE_1D) ||
        (SlicePitch && !Subject.hasSlices()))
      return violation("I2", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "a pitch is not 0 in a dimension that the image lacks");
    return Error::success();
  }

  Error checkLink(const Module &Importer, ArrayRef<Module *> Modules) override {
    constexpr ze_result_t Code = ZE_RESULT_ERROR_MODULE_LINK_FAILURE;
    StringSet<> Imports(from_range, Importer.ownInfo().Imports);
    for (const Module *Exporter : Modules) {
      const compiler::ProgramInfo &Info = Exporter->ownInfo();
      for (const compiler::FunctionInfo &Function : Info.Functions)
        if (!Info.Options.ExportFunctions && Imports.contains(Function.Name))
          return refuseUnexported(Code, Function.Name, "-library-compilation");
      for (const compiler::GlobalInfo &Global : Info.Globals)
        if (!Info.Options.ExportGlobals && Global.Exported &&
            Imports.contains(Global.Name))
          return refuseUnexported(Code, Global.Name, "-ze-take-global-address");
    }
    return Error::success();
  }
  Error checkVariableLookup(const Module &Mod, StringRef Name) override {
    if (Mod.info().Options.ExportGlobals)
      return Error::success();
    return refuseUnexported(ZE_RESULT_ERROR_INVALID_GLOBAL_NAME, Name,
                            "-ze-take-global-address");
  }
  void beforeSetGroupSize(const Kernel &Subject) override {
    noteKernelSetting(Subject, GroupSizeSlot);
  }
  Error beforeSetArgument(const Kernel &Subject, uint32_t Index,
                          size_t Size) override {
    noteKernelSetting(Subject, Index);
    const compiler::ArgumentInfo &Argument = Subject.Info.Arguments[Index];
    if (Argument.Kind != compiler::ArgumentKind::Local && Size < Argument.Size)
      return violation("K3", ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                       Subject.nameArgument(Index) + " has " +
                           Twine(Argument.Size) + " bytes, not " + Twine(Size));
    return Error::success();
  }
  Error checkImageArgument(const Kernel &Subject, uint32_t Index,
                           const Image &Given) override {
    if (Subject.Info.Arguments[Index].Image.IsWritten && !Given.IsWritable)
      return violation("I1", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       Subject.nameArgument(Index) +
                           " is written, but the image was made without "
                           "ZE_IMAGE_FLAG_KERNEL_WRITE");
    return Error::success();
  }
  Error beforeLaunch(const Kernel &Subject) override {
    const compiler::KernelInfo &Info = Subject.Info;
    if (Info.PrintsStringFromMemory)
      return violation("K12", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "'" + Info.Name +
                           "' gives printf a %s that is not a string literal");
    checkKernelSettings(Subject);
    for (uint32_t Index = 0; Index < Info.Arguments.size(); ++Index)
      if (!Subject.hasArgument(Index))
        return violation("K3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                         Subject.nameArgument(Index) + " is not set");
    if (!Subject.hasGroupSize() &&
        !stateOf<GroupSizeWarning>(Subject).Given.exchange(true))
      warn("K4", "the group size of '" + Info.Name +
                     "' is not set, so the driver chooses one");
    return Error::success();
  }
};

} // namespace

Hooks &createHooks() { return *new StrictHooks; }

} // namespace zep::strict
