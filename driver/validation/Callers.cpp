//===- Callers.cpp - Who may call, and when -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"

#include <pthread.h>

using namespace llvm;

namespace zep::strict {
namespace {

/// What a call adds to Object::Callers.
constexpr uint32_t Reads = 1, Changes = 1 << 11, Waits = 1 << 22;

struct ClaimRule {
  StringLiteral CallPrefix;
  ObjectKind Kind;
  uint32_t Weight;
  const char *Rule;
};

/// The first row that fits a call and an argument applies.
constexpr ClaimRule ClaimRules[] = {
    {"zeCommandListAppendLaunchKernelWith", ObjectKind::Kernel, Changes, "K1"},
    {"zeCommandListAppendLaunch", ObjectKind::Kernel, Reads, "K1"},
    {"zeKernelSet", ObjectKind::Kernel, Changes, "K1"},
    {"zeCommandListAppend", ObjectKind::CommandList, Changes, "K2"},
    {"zexCommandListAppend", ObjectKind::CommandList, Changes, "K2"},
    {"zeCommandListImmediateAppend", ObjectKind::CommandList, Changes, "K2"},
    {"zeCommandListHostSynchronize", ObjectKind::CommandList, Waits, "L7"},
    {"zeCommandListClose", ObjectKind::CommandList, Changes, "K2"},
    {"zeCommandListReset", ObjectKind::CommandList, Changes, "K2"},
    {"zeEventCreate", ObjectKind::EventPool, Changes, "E4"}};

/// Plain data, because a thread's destructors run before atexit handlers do.
thread_local struct Claim {
  Object *Subject;
  uint32_t Weight;
} Claims[2];
thread_local size_t ClaimCount;

bool InForkedChild = false;

Error claim(Object &Subject, const ClaimRule &Row) {
  Subject.Retain();
  Claims[ClaimCount++] = {&Subject, Row.Weight};
  uint32_t Others = Subject.Callers.fetch_add(Row.Weight);
  if (Others >= (Row.Weight == Reads ? Changes : Reads))
    return violation(Others >= Waits ? "L7" : Row.Rule,
                     ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                     Twine("another thread is in a call with the same ") +
                         kindName(Row.Kind));
  // Calls are short, so this gives threads that share the object time to meet.
  const void *Last = Subject.LastCaller.exchange(Claims);
  if (Last && Last != Claims)
    std::this_thread::yield();
  return Error::success();
}

Error checkCaller(StringRef Call) {
  [[maybe_unused]] static const int Registered =
      pthread_atfork(nullptr, nullptr, [] { InForkedChild = true; });
  constexpr ze_result_t Gone = ZE_RESULT_ERROR_UNINITIALIZED;
  constexpr const char *Forked =
      "the driver was started before this process was forked";
  // The specification asks a child to try these two.
  if (InForkedChild)
    return Call.starts_with("zeInit") ? makeError(Gone, Forked)
                                      : violation("D8", Gone, Forked);
  if (AfterFinalizer)
    return violation("D2", Gone,
                     "the process is exiting, and the driver has shut down");
  if (InHostFunction)
    return violation("L6", ZE_RESULT_ERROR_NOT_AVAILABLE,
                     "a host function may not call Level Zero");
  return Error::success();
}

} // namespace

Error admitCall(StringRef Call, ArrayRef<Required> Arguments) {
  if (Error Err = checkCaller(Call))
    return Err;
  for (const Required &Argument : Arguments.take_front(std::size(Claims))) {
    const ClaimRule *Row = find_if(ClaimRules, [&](const ClaimRule &Candidate) {
      return Candidate.Kind == Argument.Kind &&
             Call.starts_with(Candidate.CallPrefix);
    });
    if (Row != std::end(ClaimRules))
      if (Error Err = claim(
              *static_cast<Object *>(const_cast<void *>(Argument.Value)), *Row))
        return Err;
  }
  return Error::success();
}

void leaveCall() {
  while (ClaimCount) {
    auto [Subject, Weight] = Claims[--ClaimCount];
    Subject->Callers -= Weight;
    Subject->Release();
  }
}

void SettingOwners::noteSetting(uint32_t Slot) {
  std::lock_guard Lock(Mutex);
  std::thread::id Self = std::this_thread::get_id();
  std::thread::id Before = std::exchange(Unused[Slot], Self);
  erase(Overwritten, std::pair(Self, Slot));
  if (Before != Self && Before != std::thread::id())
    Overwritten.emplace_back(Before, Slot);
}

void SettingOwners::noteLaunch(StringRef KernelName) {
  std::lock_guard Lock(Mutex);
  Unused.clear();
  auto IsOwn = [](const auto &Lost) {
    return Lost.first == std::this_thread::get_id();
  };
  auto Found = find_if(Overwritten, IsOwn);
  if (Found == Overwritten.end())
    return;
  warn("K1", "another thread has replaced " +
                 (Found->second == GroupSize
                      ? "the group size"
                      : "argument " + std::to_string(Found->second)) +
                 " of '" + KernelName + "' since this one set it");
  erase_if(Overwritten, IsOwn);
}

} // namespace zep::strict
