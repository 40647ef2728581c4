//===- Tracer.h - Collects the records of all threads -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A traced thread only appends records to a batch. The tracer's own thread
// takes the batches many times a second, and does the formatting and writing.
// A traced thread whose batch is full does that work itself, so memory is
// bounded and no record is lost.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRACING_TRACER_H
#define OFFLOAD_TRACING_TRACER_H

#include "RecordProcessor.h"
#include "support/Locks.h"

#include <semaphore.h>
#include <unistd.h>

namespace offload::tracing {

/// A traced process has one Tracer, which is never destroyed. Thread-safe.
class Tracer {
public:
  /// Null unless this process is traced.
  static Tracer *get() { return Instance.load(std::memory_order_acquire); }
  /// Creates the Tracer, if the settings ask for a trace file or a summary.
  static Error start(const RuntimeQueries &Runtime);

  const RuntimeQueries &getRuntime() const { return Runtime; }
  bool wantsSummary() const { return WantsSummary; }
  /// Appends a record for the calling thread. T is an alternative of
  /// Record::Facts.
  template <typename T>
  void add(uint64_t Time, T What, StringRef Name = {}, StringRef Source = {});

  /// Registers an exit handler that reads the outstanding times. Call this
  /// after the drivers have started, so that it runs before their handlers.
  void watchExit();
  /// Counts the live handles, which a final olShutDown is about to destroy.
  void beforeShutDown();
  /// After the final olShutDown, counts what was left as leaks.
  void afterShutDown();
  /// Completes the file and prints the summary. Later records are dropped.
  void finish(bool IsNormalEnd);

private:
  /// With LongBatch records, a batch wakes the tracer's thread. With FullBatch
  /// records or FullTexts bytes, its own thread stops to process it.
  static constexpr size_t LongBatch = 1024, FullBatch = 8 * LongBatch,
                          FullTexts = 1 << 20;

  Tracer(const RuntimeQueries &Runtime, std::shared_ptr<WriterThread> Files,
         std::unique_ptr<TraceFile> Out, std::unique_ptr<Summary> Sums);
  static void watchProcess();
  static void onSignal(int Signal);
  [[noreturn]] void work();
  void drainOnThisThread() EXCLUDES(Mutex);
  uint64_t allIfDriversWork() const;
  /// Processes all batches. Asks the drivers for the times of the commands that
  /// were submitted before the time \p Before.
  void drain(uint64_t Before) REQUIRES(Mutex);

  static inline std::atomic<Tracer *> Instance = nullptr;
  [[gnu::tls_model(
      "initial-exec")]] static inline constinit thread_local uint32_t
      OwnThread = 0;

  const RuntimeQueries &Runtime;
  const bool WantsSummary;
  Sharded<Batch> Batches;
  /// Wakes the tracer's thread. It is a semaphore, since a signal handler may
  /// post one.
  sem_t Wake;
  std::atomic<bool> IsDying = false, IsFinished = false, WatchesExit = false;

  /// Taken before the lock of a shard.
  BlockingMutex Mutex;
  const std::shared_ptr<WriterThread> Files GUARDED_BY(Mutex);
  RecordProcessor Results GUARDED_BY(Mutex);
  /// The batch that is being processed. Its memory is reused.
  Batch Taken GUARDED_BY(Mutex);
  /// Set once the drivers may have shut down.
  bool IsExiting GUARDED_BY(Mutex) = false;
};

template <typename T>
void Tracer::add(uint64_t Time, T What, StringRef Name, StringRef Source) {
  if (IsFinished.load(std::memory_order_relaxed))
    return;
  if (!OwnThread)
    OwnThread = gettid();
  auto &Own = Batches.own();
  ScopedLock Lock(Own);
  auto &[Records, Texts] = Own.Value;
  Record &New = Records.emplace_back(Time, OwnThread, 0, 0, std::move(What));
  // Each size is set after its text is stored, so that the batch stays
  // consistent if memory runs out.
  if (!Name.empty())
    Texts += Name;
  New.NameSize = Name.size();
  if (!Source.empty())
    Texts += Source;
  New.SourceSize = Source.size();
  // The tracer's thread was the last to touch the memory ahead, so fetch it
  // early.
  for (uintptr_t End : {uintptr_t(&New), uintptr_t(&Texts[Texts.size()])})
    for (uintptr_t Ahead : {512, 576})
      __builtin_prefetch(reinterpret_cast<void *>(End + Ahead),
                         /*ForWriting=*/1);
  size_t Length = Records.size();
  bool IsFull = Length >= FullBatch || Texts.size() >= FullTexts;
  Lock.unlock();

  if (Length == LongBatch)
    sem_post(&Wake);
  if (IsFull)
    drainOnThisThread();
}

} // namespace offload::tracing

#endif
