//===- Calls.cpp - Records of calls and their commands --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Calls.h"

#include "Counts.h"
#include "GenericDevice.h"
#include "MemoryManager.h"
#include "Tracer.h"
#include "support/Settings.h"

#include "llvm/ADT/SmallString.h"

#include <unistd.h>

namespace offload::tracing {
namespace {

/// Null until the trace file or the summary has started.
std::atomic<const RuntimeQueries *> TracedRuntime = nullptr;

struct CallState {
  /// Calls nest where a callback makes one.
  unsigned Depth = 0;
  /// As the last call began. Those that are counted have no callbacks.
  ThreadCounts Before;
  /// The number of this thread's last call with commands, and whether that is
  /// the running one.
  uint64_t LastFlow = 0;
  bool HasCommands = false;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local CallState OwnCall;

/// Threads take numbers a block at a time.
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
  std::optional<Allocation> Found = Device.getMemory().getMap().find(Ptr);
  return !Found || Found->Kind == OL_ALLOC_TYPE_HOST || Found->Device->isHost();
}

Work classify(GenericDeviceTy &Device, const CommandInfo &What) {
  switch (What.Kind) {
  case CommandInfo::Copy:
    if (isOnHost(Device, What.From))
      return isOnHost(Device, What.To) ? Work::CopyOnHost : Work::CopyIn;
    return isOnHost(Device, What.To) ? Work::CopyOut : Work::CopyBetweenDevices;
  case CommandInfo::Launch:
    return Work::Kernel;
  case CommandInfo::Fill:
    return Work::Fill;
  case CommandInfo::Replay:
    return Work::Replay;
  case CommandInfo::Host:
    return Work::Host;
  case CommandInfo::Wait:
    return Work::Wait;
  case CommandInfo::Other:
    break;
  }
  return Work::Other;
}

/// A trace may miss a record, but a call must not fail for it.
void tryTo(llvm::function_ref<void()> Step) noexcept {
  try {
    Step();
  } catch (const std::bad_alloc &) {
    static std::atomic_flag Warned;
    if (!Warned.test_and_set())
      fputs("liboffload: the trace has gaps, as memory has run out\n", stderr);
  }
}

void recordCommand(GenericQueueTy &Queue, const CommandInfo &What,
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
  if (Tracer::get() && !TracedRuntime.exchange(&Runtime))
    ObserveCommand = recordCommand;
  SeesCalls = isOn() || printsCalls();
  return Error::success();
}

bool isOn() { return TracedRuntime; }

bool printsCalls() {
  static const bool Enabled = setting::PrintCalls.read();
  return Enabled;
}

uint64_t beginCall(FunctionRole Role) noexcept {
  tryTo([&] {
    // A child that was forked in time to use devices gets a trace of its own.
    const RuntimeQueries *Runtime = TracedRuntime;
    if (!Tracer::get() && Runtime && Runtime->IsInitialized() &&
        Runtime->DriversWork())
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
