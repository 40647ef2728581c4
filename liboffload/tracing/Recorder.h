//===- Recorder.h - Where threads leave their records -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread only appends to a batch. The recorder's own thread takes the batches
// away many times a second, and does the formatting and the writing. A thread
// that gets too far ahead of it does that work itself, so memory is bounded and
// no record is lost.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRACING_RECORDER_H
#define OFFLOAD_TRACING_RECORDER_H

#include "Locks.h"
#include "tracing/Digest.h"

#include <mutex>
#include <semaphore.h>

namespace offload::tracing {

/// One for each traced process, which is never destroyed. Thread-safe.
class Recorder {
public:
  /// Null unless this process is traced.
  static Recorder *get() { return Instance.load(std::memory_order_acquire); }
  /// Makes it, if the settings ask for that.
  static Error start();

  bool wantsSummary() const { return Results.getSummary(); }
  void add(uint64_t Time, Record::Facts What, StringRef Name = {},
           StringRef Source = {});

  /// Call this once the drivers have started, so that at exit times are read
  /// before their handlers run.
  void watchExit();
  /// Around an olShutDown. The latter is only for the final one.
  void beforeShutDown();
  void afterShutDown();
  /// Completes the file and prints the summary. Later records are dropped.
  void finish(bool IsNormalEnd);

private:
  Recorder(std::unique_ptr<Timeline> Out, std::unique_ptr<Summary> Sums);
  static void watchProcess();
  static void onSignal(int Signal);
  [[noreturn]] void work();
  /// Needs the mutex.
  void drain(bool MayCallDrivers);

  static inline std::atomic<Recorder *> Instance = nullptr;

  Sharded<Batch> Batches;
  /// A signal handler can post a semaphore.
  sem_t Wake;
  std::atomic<bool> IsDying = false, IsFinished = false, WatchesExit = false;

  /// Guards the rest.
  std::mutex Mutex;
  Digest Results;
  Batch Taken;
  bool IsExiting = false;
};

} // namespace offload::tracing

#endif
