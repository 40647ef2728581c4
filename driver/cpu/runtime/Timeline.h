//===- Timeline.h - How far a stream has come -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_TIMELINE_H
#define ZEP_CPU_RUNTIME_TIMELINE_H

#include "Backend.h"
#include "support/SpinLock.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace zep::cpu {

/// Counts a stream's commands. Its markers share it. Only the stream's thread
/// advances it; any thread may ask.
class Timeline {
public:
  void advance(Error Outcome);
  bool hasFailed() const { return FailedAt != Never; }
  /// Whether the latest wait or failed query was for \p Count or later.
  bool isAwaited(uint64_t Count) const { return Awaited >= Count; }

  Expected<bool> hasReached(uint64_t Count);
  Error wait(uint64_t Count) {
    return waitUntil(Count, backend::TimePoint::max()).takeError();
  }
  Expected<bool> waitUntil(uint64_t Count, backend::TimePoint End);

private:
  static constexpr uint64_t Never = UINT64_MAX;

  alignas(64) std::atomic<uint64_t> Completed = 0;
  std::atomic<uint64_t> FailedAt = Never;
  /// The least count for which a thread sleeps.
  std::atomic<uint64_t> WakeAt = Never;
  std::string Failure; ///< Written once, before FailedAt.

  /// A count that was reached without a failure. Reading Completed would take
  /// its cache line from the stream's thread.
  alignas(64) std::atomic<uint64_t> Seen = 0;
  alignas(64) std::atomic<uint64_t> Awaited = 0;
  std::mutex Mutex;
  std::condition_variable Advanced;
};

struct Point {
  std::shared_ptr<Timeline> Line;
  uint64_t Count = 0;
};

class Marker final : public backend::Marker {
public:
  explicit Marker(bool Timed) : Timed(Timed) {}

  Expected<bool> isReached() override;
  Error wait() override;
  Expected<bool> waitUntil(backend::TimePoint End) override;
  Expected<std::optional<backend::Span>> span() override;

  Point point();
  /// The stream's thread writes \p Times before it reaches \p Count.
  void moveTo(const std::shared_ptr<Timeline> &Line, uint64_t Count,
              std::shared_ptr<const backend::Span> Times = nullptr);

  const bool Timed;

private:
  offload::SpinLock Mutex;
  Point Place;
  std::shared_ptr<const backend::Span> Took;
};

} // namespace zep::cpu

#endif
