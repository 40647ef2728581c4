//===- Timeline.cpp - How far a stream has come ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Timeline.h"

#include "ThreadPool.h"

namespace zep::cpu {

void Timeline::advance(Error Outcome) {
  uint64_t Count = Completed.load(std::memory_order_relaxed) + 1;
  if (Outcome) {
    Failure = toString(std::move(Outcome));
    FailedAt = Count;
  }
  Completed = Count;
  if (Count >= WakeAt) {
    std::lock_guard Lock(Mutex);
    WakeAt = Never;
    Advanced.notify_all();
  }
}

Expected<bool> Timeline::hasReached(uint64_t Count) {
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

Expected<bool> Timeline::waitUntil(uint64_t Count, backend::TimePoint End) {
  if (Seen >= Count)
    return true;
  Awaited.store(Count, std::memory_order_relaxed);
  if (!pollBriefly([&] { return Completed >= Count; })) {
    std::unique_lock Lock(Mutex);
    Advanced.wait_until(Lock, End, [&] {
      WakeAt = std::min(WakeAt.load(), Count);
      return Completed >= Count;
    });
  }
  return hasReached(Count);
}

Expected<bool> Marker::isReached() {
  std::lock_guard Lock(Mutex);
  return Place.Line->hasReached(Place.Count);
}

Error Marker::wait() {
  Point Current = point();
  return Current.Line->wait(Current.Count);
}

Expected<bool> Marker::waitUntil(backend::TimePoint End) {
  Point Current = point();
  return Current.Line->waitUntil(Current.Count, End);
}

Expected<std::optional<backend::Span>> Marker::span() {
  std::lock_guard Lock(Mutex);
  Expected<bool> Reached = Place.Line->hasReached(Place.Count);
  if (!Reached)
    return Reached.takeError();
  return *Reached ? std::optional(*Took) : std::nullopt;
}

Point Marker::point() {
  std::lock_guard Lock(Mutex);
  return Place;
}

void Marker::moveTo(const std::shared_ptr<Timeline> &Line, uint64_t Count,
                    std::shared_ptr<const backend::Span> Times) {
  std::lock_guard Lock(Mutex);
  Place.Line = Line;
  Place.Count = Count;
  Took = std::move(Times);
}

} // namespace zep::cpu
