//===- Callers.cpp - Which threads may call, and when ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"

#include "Kernel.h"
#include "ObjectState.h"
#include "Report.h"

#include <pthread.h>
#include <thread>

using namespace llvm;

namespace zep::strict {
namespace {

/// The ways in which a call uses an object. Each is the lowest bit of a counter
/// of its own in CallerState::Uses.
enum Use : uint32_t { Reads = 1, Changes = 1 << 11, Waits = 1 << 22 };

struct CallerState : ObjectState {
  /// The sum of the Use values of the calls that are under way.
  std::atomic<uint32_t> Uses = 0;
  /// Identifies the thread that claimed the object last.
  std::atomic<const void *> LastCaller = nullptr;
};

/// Says how a function with Role uses its argument of Kind, and which rule it
/// breaks if another thread is using that object.
struct ClaimRule {
  CallRole Role;
  ObjectKind Kind;
  Use How;
  const char *Rule;
};

constexpr ClaimRule ClaimRules[] = {
    {CallRole::ChangesList, ObjectKind::CommandList, Changes, "K2"},
    {CallRole::WaitsForList, ObjectKind::CommandList, Waits, "L7"},
    {CallRole::Launches, ObjectKind::CommandList, Changes, "K2"},
    {CallRole::Launches, ObjectKind::Kernel, Reads, "K1"},
    {CallRole::SetsAndLaunches, ObjectKind::CommandList, Changes, "K2"},
    {CallRole::SetsAndLaunches, ObjectKind::Kernel, Changes, "K1"},
    {CallRole::ChangesKernel, ObjectKind::Kernel, Changes, "K1"},
    {CallRole::CreatesEvent, ObjectKind::EventPool, Changes, "E4"}};

/// The objects that this thread's call has claimed. They have no destructor,
/// because exit handlers may call the driver after the thread's destructors
/// have run.
thread_local struct Claim {
  const Object *Subject;
  CallerState *State;
  Use How;
} Claims[2];
thread_local size_t ClaimCount;

bool InForkedChild = false;

Error claim(const Object &Subject, const ClaimRule &Row) {
  assert(ClaimCount < std::size(Claims) &&
         "a call claims at most a list and a kernel");
  auto &State = stateOf<CallerState>(Subject);
  Subject.Retain();
  Claims[ClaimCount++] = {&Subject, &State, Row.How};
  // Readers may share an object with each other. Any other use is exclusive.
  uint32_t Others = State.Uses.fetch_add(Row.How);
  if (Others >= (Row.How == Reads ? Changes : Reads))
    return violation(Others >= Waits ? "L7" : Row.Rule,
                     ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                     Twine("another thread is in a call with the same ") +
                         kindName(Row.Kind));
  // Calls are short, so yielding makes it likelier that two threads which share
  // the object are caught in it together.
  const void *Last = State.LastCaller.exchange(Claims);
  if (Last && Last != Claims)
    std::this_thread::yield();
  return Error::success();
}

Error checkCaller(const ApiFunction &Function) {
  [[maybe_unused]] static const int Registered =
      pthread_atfork(nullptr, nullptr, [] { InForkedChild = true; });
  constexpr ze_result_t Gone = ZE_RESULT_ERROR_UNINITIALIZED;
  constexpr const char *Forked =
      "the driver was started before this process was forked";
  // The specification asks a forked child to try to initialize the driver.
  if (InForkedChild)
    return Function.Role == CallRole::Initializes
               ? makeError(Gone, Forked)
               : violation("D8", Gone, Forked);
  if (AfterFinalizer)
    return violation("D2", Gone,
                     "the process is exiting, and the driver has shut down");
  if (InHostFunction)
    return violation("L6", ZE_RESULT_ERROR_NOT_AVAILABLE,
                     "a host function may not call Level Zero");
  return Error::success();
}

/// Tracks which threads have set the arguments and the group size of a kernel.
struct SettingOwners : ObjectState {
  offload::BlockingMutex Mutex;
  /// For each slot that no launch has used yet, the thread that set it.
  SmallDenseMap<uint64_t, std::thread::id> Unused GUARDED_BY(Mutex);
  /// The unused settings that another thread has replaced.
  std::vector<std::pair<std::thread::id, uint32_t>> Overwritten
      GUARDED_BY(Mutex);
};

} // namespace

Error admitCall(const ApiFunction &Function, ArrayRef<Required> Arguments) {
  if (Error Err = checkCaller(Function))
    return Err;
  for (const ClaimRule &Row : ClaimRules)
    for (const Required &Argument : Arguments)
      if (Row.Role == Function.Role && Row.Kind == Argument.Kind)
        if (Error Err =
                claim(*static_cast<const Object *>(Argument.Value), Row))
          return Err;
  return Error::success();
}

void leaveCall() {
  while (ClaimCount) {
    auto [Subject, State, How] = Claims[--ClaimCount];
    State->Uses -= How;
    Subject->Release();
  }
}

void noteKernelSetting(const Kernel &Subject, uint32_t Slot) {
  auto &Owners = stateOf<SettingOwners>(Subject);
  offload::ScopedLock Lock(Owners.Mutex);
  std::thread::id Self = std::this_thread::get_id();
  std::thread::id Before = std::exchange(Owners.Unused[Slot], Self);
  erase(Owners.Overwritten, std::pair(Self, Slot));
  if (Before != Self && Before != std::thread::id())
    Owners.Overwritten.emplace_back(Before, Slot);
}

void checkKernelSettings(const Kernel &Subject) {
  auto &Owners = stateOf<SettingOwners>(Subject);
  offload::ScopedLock Lock(Owners.Mutex);
  Owners.Unused.clear();
  auto IsOwn = [](const auto &Lost) {
    return Lost.first == std::this_thread::get_id();
  };
  auto Found = find_if(Owners.Overwritten, IsOwn);
  if (Found == Owners.Overwritten.end())
    return;
  warn("K1", "another thread has replaced " +
                 (Found->second == GroupSizeSlot
                      ? "the group size"
                      : "argument " + std::to_string(Found->second)) +
                 " of '" + Subject.Info.Name + "' since this one set it");
  erase_if(Owners.Overwritten, IsOwn);
}

} // namespace zep::strict
