//===- CommandCounters.h - How far a queue has come -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_COMMANDCOUNTERS_H
#define OFFLOAD_COMMANDCOUNTERS_H

#include "QueueMonitor.h"

namespace offload {

/// A queue numbers its commands from 1. A command is *enqueued* when the queue
/// accepts it, *started* when the stream has it, and *completed* when the host
/// knows that it has finished. Commands pass each stage in order, so one
/// counter for each stage describes them all:
///
///   Completed <= Started <= Enqueued
class CommandCounters {
public:
  // Other threads read these without the mutex.
  uint64_t getEnqueued() const { return Enqueued; }
  uint64_t getCompleted() const { return Completed; }
  /// Whether an unfinished command may still write to host memory.
  bool mayWriteHost() const { return LastHostWrite > Completed; }

  uint64_t getStarted() const REQUIRES(QueueMutex) { return Started; }
  /// Whether the stream is known to have no unfinished command.
  bool isStreamIdle() const REQUIRES(QueueMutex) {
    return Completed == Started;
  }

  void enqueue() REQUIRES(QueueMutex) {
    // The store is sequentially consistent for the sake of WorkTracker.
    Enqueued = Enqueued.load(std::memory_order_relaxed) + 1;
  }
  void start() REQUIRES(QueueMutex) {
    assert(Started < Enqueued && "only an enqueued command can start");
    ++Started;
  }
  /// Notes that all commands up to \p Number are complete.
  void complete(uint64_t Number) REQUIRES(QueueMutex) {
    assert(Number <= Started && "only a started command can complete");
    if (Number > Completed)
      Completed = Number;
  }
  /// Notes that the last enqueued command may write to host memory.
  void noteHostWrite() REQUIRES(QueueMutex) {
    LastHostWrite.store(Enqueued, std::memory_order_release);
  }

private:
  std::atomic<uint64_t> Enqueued = 0, Completed = 0, LastHostWrite = 0;
  uint64_t Started GUARDED_BY(QueueMutex) = 0;
};

} // namespace offload

#endif
