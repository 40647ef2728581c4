//===- HostEvents.cpp - The host's part in events -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostEvents.h"

#include "support/Thread.h"

#include "llvm/ADT/STLExtras.h"

namespace offload {

static thread_local bool InHostFunction = false;
static std::atomic<unsigned> RunningHostFunctions = 0;

HostFunctionScope::HostFunctionScope() {
  InHostFunction = true;
  ++RunningHostFunctions;
}

HostFunctionScope::~HostFunctionScope() {
  --RunningHostFunctions;
  InHostFunction = false;
}

bool HostFunctionScope::isInside() { return InHostFunction; }
bool HostFunctionScope::isAnyRunning() { return RunningHostFunctions; }

Error HostFunctionScope::refuseWait() {
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   "a host function may not wait for a queue or an event");
}

Expected<bool> GenericEventTy::poll(bool Block) const {
  if (!Outside && !Block)
    return Queue->isComplete(Number);
  if (!Outside) {
    if (Error Err = Queue->synchronize(Number))
      return Err;
    return true;
  }
  Expected<bool> Passed = Outside->poll(Block && !InHostFunction);
  if (Passed && !*Passed && Block)
    return HostFunctionScope::refuseWait();
  return Passed;
}

bool UserSignal::settle(StateTy Outcome) {
  StateTy Seen = Pending;
  if (!State.compare_exchange_strong(Seen, Outcome))
    return false;
  State.notify_all();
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

std::shared_ptr<UserSignal> HostEvents::createSignal() {
  auto Signal = std::make_shared<UserSignal>();
  std::lock_guard Lock(Mutex);
  if (Signals.size() == Signals.capacity())
    llvm::erase_if(Signals, [](const auto &Old) { return Old.expired(); });
  Signals.push_back(Signal);
  return Signal;
}

void HostEvents::cancelSignals() {
  std::lock_guard Lock(Mutex);
  for (const std::weak_ptr<UserSignal> &Known : std::exchange(Signals, {}))
    if (std::shared_ptr<UserSignal> Signal = Known.lock())
      Signal->cancel();
}

void HostEvents::await(GenericEventTy Event, Callback Then) {
  const void *Source = Event.Outside.get();
  if (!Source)
    Source = Event.Queue.get();
  std::lock_guard Lock(Mutex);
  // The last event that a lane has may wait for the callback of an earlier one.
  auto Own = llvm::find_if(Lanes, [&](const Lane &Other) {
    return Other.Source == Source && Other.LastNumber <= Event.Number;
  });
  if (Own == Lanes.end()) {
    // Listed only once it has a thread.
    std::list<Lane> New(1);
    Own = New.begin();
    Own->Source = Source;
    Own->Thread = startThread([this, Own] { serve(Own); });
    Lanes.splice(Lanes.end(), New);
  }
  Own->LastNumber = Event.Number;
  Own->Waiting.emplace_back(std::move(Event), std::move(Then));
}

void HostEvents::serve(std::list<Lane>::iterator Own) {
  std::unique_lock Lock(Mutex);
  while (!Own->Waiting.empty()) {
    {
      auto [Event, Then] = std::move(Own->Waiting.front());
      Own->Waiting.pop_front();
      Lock.unlock();
      Error Outcome = Event.poll(/*Block=*/true).takeError();
      HostFunctionScope Inside;
      Then(std::move(Outcome));
    }
    Lock.lock();
  }
  std::thread Earlier = std::exchange(Retired, std::move(Own->Thread));
  Lanes.erase(Own);
  LaneEnded.notify_all();
  Lock.unlock();
  if (Earlier.joinable())
    Earlier.join();
}

bool HostEvents::finishCallbacks() {
  std::unique_lock Lock(Mutex);
  LaneEnded.wait(Lock, [&] { return Lanes.empty(); });
  std::thread Last = std::move(Retired);
  Lock.unlock();
  if (!Last.joinable())
    return false;
  Last.join();
  return true;
}

} // namespace offload
