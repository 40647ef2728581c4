//===- EventCallbacks.cpp - Calling back after an event -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "EventCallbacks.h"

#include "GenericQueue.h"
#include "HostFunctionScope.h"
#include "UserEvents.h"

namespace offload {

/// Waits for the event and calls back.
void EventCallbacks::serve(Waiter Next) {
  Runner.runBlocking([&] {
    Error Outcome = Next.Event.poll(/*Block=*/true).takeError();
    HostFunctionScope Inside;
    Next.Then(std::move(Outcome));
  });
}

void EventCallbacks::postAlone(Waiter Ready) {
  Runner.post(
      [this, Ready = std::move(Ready)]() mutable { serve(std::move(Ready)); });
}

void EventCallbacks::add(GenericEventTy Event, Callback Then) {
  const void *Source = Event.Outside.get();
  if (!Source)
    Source = Event.Queue.get();
  ScopedLock Lock(Mutex);
  // This comes before any change, because it throws if no thread can start.
  if (!Sequences.contains(Source))
    startSequence(Source, Event);
  Sequence &Own = Sequences[Source];
  if (Event.Number < Own.LastNumber)
    return addStraggler({std::move(Event), std::move(Then)});
  Own.LastNumber = Event.Number;
  Own.Waiters.push_back({std::move(Event), std::move(Then)});
}

void EventCallbacks::startSequence(const void *Source,
                                   const GenericEventTy &First) {
  // The job keeps its source alive, so that no other source gets its address.
  auto Start = [this, Source, First] {
    Runner.post([this, Source, First] { serveSequence(Source); });
  };
  auto *User = dynamic_cast<UserSignal *>(First.Outside.get());
  if (!User || !User->whenSettled(Start))
    Start();
}

void EventCallbacks::serveSequence(const void *Source) {
  ScopedLock Lock(Mutex);
  std::deque<Waiter> &Waiters = Sequences[Source].Waiters;
  while (!Waiters.empty()) {
    Waiter Next = std::move(Waiters.front());
    Waiters.pop_front();
    ScopedUnlock Unlock(Mutex);
    serve(std::move(Next));
  }
  Sequences.erase(Source);
}

void EventCallbacks::addStraggler(Waiter New) {
  const std::shared_ptr<GenericQueueTy> &Queue = New.Event.Queue;
  assert(Queue && "only the events of a queue have an order");
  if (!Late.contains(Queue.get()))
    Runner.post([this, Queue] { serveStragglers(*Queue); });
  Stragglers &Own = Late[Queue.get()];
  if (uint64_t Number = New.Event.Number; Number >= Own.Awaited)
    Own.Waiters.emplace(Number, std::move(New));
  else
    postAlone(std::move(New));
}

/// A wait cannot be interrupted when a straggler for an earlier event arrives.
/// So this waits for each of the queue's events in turn, with a callback or
/// not.
void EventCallbacks::serveStragglers(GenericQueueTy &Queue) {
  ScopedLock Lock(Mutex);
  Stragglers &Own = Late[&Queue];
  while (!Own.Waiters.empty()) {
    uint64_t Next = Own.Waiters.begin()->first;
    Lock.unlock();
    Next = Queue.findNextEvent(Next);
    Lock.lock();
    Own.Awaited = Next = std::min(Next, Own.Waiters.begin()->first);
    Lock.unlock();
    Runner.runBlocking([&] { Queue.waitUntilPast(Next); });
    Lock.lock();
    while (!Own.Waiters.empty() && Own.Waiters.begin()->first <= Next)
      postAlone(std::move(Own.Waiters.extract(Own.Waiters.begin()).mapped()));
  }
  Late.erase(&Queue);
}

} // namespace offload
