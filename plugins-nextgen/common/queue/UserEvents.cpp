//===- UserEvents.cpp - Events that the application completes -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "UserEvents.h"

namespace offload {

bool UserSignal::settle(StateTy Outcome) {
  ScopedLock Lock(Mutex);
  if (State != Pending)
    return false;
  State = Outcome;
  llvm::unique_function<void()> Action = std::move(OnSettled);
  Lock.unlock();
  State.notify_all();
  if (Action)
    Action();
  return true;
}

bool UserSignal::whenSettled(llvm::unique_function<void()> Action) {
  ScopedLock Lock(Mutex);
  if (State != Pending)
    return false;
  assert(!OnSettled && "only one action can be pending");
  OnSettled = std::move(Action);
  return true;
}

Expected<bool> UserSignal::poll(bool Block) {
  if (Block)
    State.wait(Pending);
  StateTy Seen = State;
  if (Seen == Cancelled)
    return makeError(OL_ERRC_INVALID_EVENT,
                     "a user event was destroyed before it was completed");
  return Seen == Complete;
}

std::shared_ptr<UserSignal> UserEvents::create() {
  auto Signal = std::make_shared<UserSignal>();
  ScopedLock Lock(Mutex);
  Signals.add(Signal);
  return Signal;
}

void UserEvents::cancelAll() {
  ScopedLock Lock(Mutex);
  WeakList<UserSignal> Known = std::exchange(Signals, {});
  Lock.unlock();
  Known.forEach([](UserSignal &Signal) { Signal.cancel(); });
}

} // namespace offload
