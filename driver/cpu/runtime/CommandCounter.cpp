//===- CommandCounter.cpp - How far a stream has come ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandCounter.h"

#include "ThreadPool.h"

namespace zep::cpu {

void CommandCounter::advance(Error Outcome) {
  uint64_t Count = Completed.load(std::memory_order_relaxed) + 1;
  if (Outcome) {
    assert(!hasFailed() && "a stream runs nothing after a failure");
    Failure = toString(std::move(Outcome));
    FailedAt = Count;
  }
  Completed = Count;
  if (Count >= WakeAt) {
    offload::ScopedLock Lock(Mutex);
    WakeAt = Never;
    Advanced.notifyAll();
  }
}

Expected<bool> CommandCounter::hasReached(uint64_t Count) {
  if (Seen >= Count)
    return true;
  uint64_t Now = Completed;
  if (Now < Count) {
    if (Awaited != Count)
      Awaited.store(Count, std::memory_order_relaxed);
    return false;
  }
  if (FailedAt <= Count)
    return makeError(ZE_RESULT_ERROR_DEVICE_LOST, Failure);
  Seen.store(std::min(Now, FailedAt - 1), std::memory_order_release);
  return true;
}

Expected<bool> CommandCounter::waitUntil(uint64_t Count,
                                         backend::TimePoint End) {
  if (Seen >= Count)
    return true;
  Awaited.store(Count, std::memory_order_relaxed);
  if (!pollBriefly([&] { return Completed >= Count; })) {
    offload::ScopedLock Lock(Mutex);
    // WakeAt is set before Completed is read, so advance cannot miss this
    // thread.
    do
      WakeAt = std::min(WakeAt.load(), Count);
    while (Completed < Count && Advanced.waitUntil(Mutex, End));
  }
  return hasReached(Count);
}

Expected<bool> Marker::isReached() {
  offload::ScopedLock Lock(Mutex);
  return Place.Counter->hasReached(Place.Count);
}

Error Marker::wait() {
  StreamPoint Current = point();
  return Current.Counter->wait(Current.Count);
}

Expected<bool> Marker::waitUntil(backend::TimePoint End) {
  StreamPoint Current = point();
  return Current.Counter->waitUntil(Current.Count, End);
}

Expected<std::optional<backend::Span>> Marker::span() {
  assert(Timed && "only a timed marker has a span");
  offload::ScopedLock Lock(Mutex);
  Expected<bool> Reached = Place.Counter->hasReached(Place.Count);
  if (!Reached)
    return Reached.takeError();
  return *Reached ? std::optional(*Times) : std::nullopt;
}

StreamPoint Marker::point() {
  offload::ScopedLock Lock(Mutex);
  assert(Place.Counter && "a marker is recorded before any other use");
  return Place;
}

void Marker::moveTo(const std::shared_ptr<CommandCounter> &Counter,
                    uint64_t Count,
                    std::shared_ptr<const backend::Span> NewTimes) {
  offload::ScopedLock Lock(Mutex);
  Place.Counter = Counter;
  Place.Count = Count;
  Times = std::move(NewTimes);
}

} // namespace zep::cpu
