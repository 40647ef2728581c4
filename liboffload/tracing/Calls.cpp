//===- Calls.cpp - Records of calls and their commands --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "tracing/Calls.h"

#include "Counts.h"
#include "Runtime.h"
#include "Trace.h"
#include "tracing/Recorder.h"

#include "llvm/ADT/SmallString.h"

#include <unistd.h>

namespace offload::tracing {
namespace {

std::atomic<bool> IsOn = false;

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
  Recorder *To = Recorder::get();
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

void describeSuccess(CallRecord &Call, ArrayRef<uintptr_t> Arguments) {
  auto Pointer = [&](size_t Index) {
    return reinterpret_cast<void *>(Arguments[Index]);
  };
  if (Call.Kind == Role::Allocate) {
    Call.Type = ol_alloc_type_t(Arguments[1]);
    Call.Bytes = Arguments[2];
    Call.Object = *static_cast<void **>(Pointer(Arguments.size() - 1));
    Call.IsHit =
        OwnCounts.DriverAllocations == OwnCall.Before.DriverAllocations;
  } else if (Call.Kind == Role::Import) {
    Call.Object = Pointer(1);
  } else if (Call.Kind == Role::Free || Call.Kind == Role::Destroy) {
    Call.Object = Pointer(0);
  } else if (Call.Kind == Role::Build) {
    Call.IsHit = OwnCounts.CachedModules != OwnCall.Before.CachedModules;
  }
}

} // namespace

Error start() {
  if (Error Err = Recorder::start())
    return Err;
  if (Recorder::get() && !IsOn.exchange(true))
    ObserveCommand = recordCommand;
  SeesCalls = IsOn || isTracing();
  return Error::success();
}

bool isOn() { return IsOn; }

uint64_t beginCall(Role Kind) noexcept {
  tryTo([&] {
    // A child that was forked in time to use devices gets a trace of its own.
    if (!Recorder::get() && IsOn && Runtime::isReady())
      if (static std::atomic<pid_t> Tried; Tried.exchange(getpid()) != getpid())
        warnOnError(Recorder::start());
    if (Recorder *To = Recorder::get(); To && Kind == Role::ShutDown)
      To->beforeShutDown();
  });
  ++OwnCall.Depth;
  OwnCall.Before = OwnCounts;
  return getHostTime();
}

void endCall(const char *Function, Role Kind, uint64_t Start,
             const ol_code_location_t *Location, ol_result_t Result,
             std::initializer_list<uintptr_t> Arguments) noexcept {
  --OwnCall.Depth;
  Recorder *To = Recorder::get();
  if (!To || (!Result && Kind == Role::Annotate))
    return;
  CallRecord Call{Function, getHostTime(), Result ? Role::Plain : Kind,
                  bool(Result)};
  if (std::exchange(OwnCall.HasCommands, false))
    Call.Flow = OwnCall.LastFlow;
  describeSuccess(Call, Arguments);
  tryTo([&] {
    llvm::SmallString<128> Source;
    if (Location && Location->SourceFile)
      (Location->SourceFile + (":" + Twine(Location->LineNumber)))
          .toVector(Source);
    To->add(Start, Call, Result ? Result->Details : StringRef(), Source);
    if (Call.Kind == Role::ShutDown && !Runtime::get())
      To->afterShutDown();
  });
}

} // namespace offload::tracing
