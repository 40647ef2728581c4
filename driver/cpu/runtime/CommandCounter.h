//===- CommandCounter.h - How far a stream has come -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_COMMANDCOUNTER_H
#define ZEP_CPU_RUNTIME_COMMANDCOUNTER_H

#include "Backend.h"
#include "support/Mutex.h"
#include "support/SpinLock.h"

#include <atomic>

namespace zep::cpu {

/// Counts the commands that a stream has finished. The stream's markers share
/// the counter, since they may outlive the stream. Only the stream's thread
/// advances it. Any thread may wait for it.
class CommandCounter {
public:
  /// Counts one more command, which ended with \p Outcome.
  void advance(Error Outcome);
  bool hasFailed() const { return FailedAt != Never; }
  /// Whether the latest wait or failed query was for \p Count or later.
  bool isAwaited(uint64_t Count) const { return Awaited >= Count; }

  // These three fail if one of the first \p Count commands has failed.
  Expected<bool> hasReached(uint64_t Count);
  Error wait(uint64_t Count) {
    return waitUntil(Count, backend::TimePoint::max()).takeError();
  }
  Expected<bool> waitUntil(uint64_t Count, backend::TimePoint End);

private:
  static constexpr uint64_t Never = UINT64_MAX;

  alignas(64) std::atomic<uint64_t> Completed = 0;
  std::atomic<uint64_t> FailedAt = Never;
  /// The lowest count that a sleeping thread waits for.
  std::atomic<uint64_t> WakeAt = Never;
  std::string Failure; ///< Written once, before FailedAt.

  /// A count that is known to have been reached without a failure. Queries look
  /// here first, because reading Completed takes its cache line away from the
  /// stream's thread.
  alignas(64) std::atomic<uint64_t> Seen = 0;
  alignas(64) std::atomic<uint64_t> Awaited = 0;
  /// Orders changes of WakeAt with sleeps and wake-ups.
  offload::BlockingMutex Mutex;
  offload::ConditionVariable Advanced;
};

/// The point at which a stream has finished its first Count commands.
struct StreamPoint {
  std::shared_ptr<CommandCounter> Counter;
  uint64_t Count = 0;
};

class Marker final : public backend::Marker {
public:
  explicit Marker(bool Timed) : Timed(Timed) {}

  Expected<bool> isReached() override;
  Error wait() override;
  Expected<bool> waitUntil(backend::TimePoint End) override;
  Expected<std::optional<backend::Span>> span() override;

  StreamPoint point();
  /// Moves the marker. The stream's thread fills in \p NewTimes before it
  /// reaches \p Count.
  void moveTo(const std::shared_ptr<CommandCounter> &Counter, uint64_t Count,
              std::shared_ptr<const backend::Span> NewTimes = nullptr);

  const bool Timed;

private:
  offload::SpinLock Mutex;
  StreamPoint Place GUARDED_BY(Mutex);
  std::shared_ptr<const backend::Span> Times GUARDED_BY(Mutex);
};

} // namespace zep::cpu

#endif
