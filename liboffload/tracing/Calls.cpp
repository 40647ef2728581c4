//===- Calls.cpp - Records of calls and their commands --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Calls.h"

#include "Counts.h"
#include "GenericQueue.h"
#include "Tracer.h"
#include "support/Settings.h"

#include "llvm/ADT/SmallString.h"

#include <unistd.h>

namespace offload::tracing {
namespace {

/// Null until the trace file or the summary has started.
std::atomic<const RuntimeQueries *> TracedRuntime = nullptr;

/// What a thread remembers between beginCall and endCall.
struct CallState {
  /// The number of open calls. Calls nest when a callback makes one.
  unsigned Depth = 0;
  /// The thread's counters when the last call began. One copy is enough, as the
  /// calls that use them run no callbacks before they have counted.
  ThreadCounts Before;
  /// The flow number of this thread's last call that enqueued a command.
  uint64_t LastFlow = 0;
  /// Whether that call is the running one.
  bool HasCommands = false;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local CallState OwnCall;

/// Returns the running call's flow number (see CallRecord::Flow). Threads
/// reserve numbers a block at a time, so that they do not contend.
uint64_t getFlow() {
  constexpr uint64_t Block = 1024;
  static std::atomic<uint64_t> Taken = 0;
  if (!OwnCall.Depth)
    return 0;
  if (std::exchange(OwnCall.HasCommands, true))
    return OwnCall.LastFlow;
  if (OwnCall.LastFlow % Block == 0)
    OwnCall.LastFlow = Taken.fetch_add(Block);
  return ++OwnCall.LastFlow;
}

bool isOnHost(GenericDeviceTy &Device, const void *Ptr) {
  if (!Ptr)
    return false;
  std::optional<Allocation> Found = Device.getAllocations().find(Ptr);
  return !Found || Found->Kind == OL_ALLOC_TYPE_HOST || Found->Device->isHost();
}

CommandKind classify(GenericDeviceTy &Device, const CommandInfo &What) {
  switch (What.Kind) {
  case CommandInfo::Copy:
    if (isOnHost(Device, What.From))
      return isOnHost(Device, What.To) ? CommandKind::CopyOnHost
                                       : CommandKind::CopyIn;
    return isOnHost(Device, What.To) ? CommandKind::CopyOut
                                     : CommandKind::CopyBetweenDevices;
  case CommandInfo::Launch:
    return CommandKind::Kernel;
  case CommandInfo::Fill:
    return CommandKind::Fill;
  case CommandInfo::Replay:
    return CommandKind::Replay;
  case CommandInfo::Host:
    return CommandKind::Host;
  case CommandInfo::Wait:
    return CommandKind::Wait;
  case CommandInfo::Other:
    break;
  }
  return CommandKind::Other;
}

/// Runs \p Step. If memory runs out, the trace loses a record, but the traced
/// call does not fail.
void tryTo(llvm::function_ref<void()> Step) noexcept {
  try {
    Step();
  } catch (const std::bad_alloc &) {
    static std::atomic_flag Warned;
    if (!Warned.test_and_set())
      fputs("liboffload: the trace has gaps, as memory has run out\n", stderr);
  }
}

class CommandTracer final : public CommandObserverTy {
  void observe(GenericQueueTy &Queue, const CommandInfo &What,
               const std::shared_ptr<CommandTimes> &Times) override;
};

void CommandTracer::observe(GenericQueueTy &Queue, const CommandInfo &What,
                            const std::shared_ptr<CommandTimes> &Times) {
  Tracer *To = Tracer::get();
  if (!To)
    return;
  GenericDeviceTy &Device = Queue.getDevice();
  if (!Device.isHost())
    To->watchExit();
  tryTo([&] {
    To->add(Times ? Times->getSubmitted() : getHostTime(),
            CommandRecord{&Queue, &Device, Times, What.Size,
                          classify(Device, What), getFlow()},
            What.Name, Device.getName());
  });
}

/// Whether a pool or the module cache served the call that has just ended.
bool wasCacheHit(FunctionRole Role) {
  if (Role == FunctionRole::Allocate)
    return OwnCounts.DriverAllocations == OwnCall.Before.DriverAllocations;
  return Role == FunctionRole::Build &&
         OwnCounts.CachedModules != OwnCall.Before.CachedModules;
}

} // namespace

Error start(const RuntimeQueries &Runtime) {
  if (Error Err = Tracer::start(Runtime))
    return Err;
  if (Tracer::get())
    TracedRuntime = &Runtime;
  SeesCalls = isOn() || printsCalls();
  return Error::success();
}

bool isOn() { return TracedRuntime; }

CommandObserverTy *getCommandObserver() {
  static constinit CommandTracer Observer;
  return isOn() ? &Observer : nullptr;
}

bool printsCalls() {
  static const bool Enabled = setting::PrintCalls.read();
  return Enabled;
}

uint64_t beginCall(FunctionRole Role) noexcept {
  tryTo([&] {
    // A child that was forked before the drivers started gets a trace of its
    // own, unless all it does is release things as it exits.
    const RuntimeQueries *Runtime = TracedRuntime;
    if (!Tracer::get() && Runtime && !onlyReleases(Role) &&
        Runtime->IsInitialized() && Runtime->DriversWork())
      if (static std::atomic<pid_t> Tried; Tried.exchange(getpid()) != getpid())
        warnOnError(Tracer::start(*Runtime));
    if (Tracer *To = Tracer::get(); To && Role == FunctionRole::ShutDown)
      To->beforeShutDown();
  });
  ++OwnCall.Depth;
  OwnCall.Before = OwnCounts;
  return getHostTime();
}

void endCall(const char *Function, FunctionRole Role, uint64_t Start,
             const ol_code_location_t *Location, ol_result_t Result,
             const CallFacts &Facts) noexcept {
  assert(OwnCall.Depth && "endCall follows a beginCall");
  --OwnCall.Depth;
  Tracer *To = Tracer::get();
  if (!To || (!Result && Role == FunctionRole::Annotate))
    return;
  CallRecord Call{
      Function,     getHostTime(),     Result ? FunctionRole::Plain : Role,
      bool(Result), wasCacheHit(Role), Facts};
  if (std::exchange(OwnCall.HasCommands, false))
    Call.Flow = OwnCall.LastFlow;

  tryTo([&] {
    llvm::SmallString<128> Source;
    if (Location && Location->SourceFile)
      (Location->SourceFile + (":" + Twine(Location->LineNumber)))
          .toVector(Source);
    To->add(Start, Call, Result ? Result->Details : StringRef(), Source);
    if (Call.Role == FunctionRole::ShutDown &&
        !To->getRuntime().IsInitialized())
      To->afterShutDown();
  });
}

} // namespace offload::tracing
