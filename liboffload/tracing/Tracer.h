//===- Tracer.h - Collects the records of all threads -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread only appends to a batch. The recorder's own thread takes the batches
// away many times a second, and does the formatting and the writing. A thread
// that gets too far ahead of it does that work itself, so memory is bounded and
// no record is lost.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRACING_TRACER_H
#define OFFLOAD_TRACING_TRACER_H

#include "RecordProcessor.h"
#include "support/Locks.h"

#include <mutex>
#include <semaphore.h>
#include <unistd.h>

namespace offload::tracing {

/// One for each traced process, which is never destroyed. Thread-safe.
class Tracer {
public:
  /// Null unless this process is traced.
  static Tracer *get() { return Instance.load(std::memory_order_acquire); }
  /// Makes it, if the settings ask for that.
  static Error start(const RuntimeQueries &Runtime);

  const RuntimeQueries &getRuntime() const { return Runtime; }
  bool wantsSummary() const { return Results.getSummary(); }
  /// \p What is one of Record::Facts.
  template <typename T>
  void add(uint64_t Time, T What, StringRef Name = {}, StringRef Source = {});

  /// Call this once the drivers have started, so that at exit times are read
  /// before their handlers run.
  void watchExit();
  /// Around an olShutDown. The latter is only for the final one.
  void beforeShutDown();
  void afterShutDown();
  /// Completes the file and prints the summary. Later records are dropped.
  void finish(bool IsNormalEnd);

private:
  /// A batch wakes the recorder's thread at the first length, and stops its own
  /// at the second.
  static constexpr size_t LongBatch = 1024, FullBatch = 8 * LongBatch,
                          FullTexts = 1 << 20;

  Tracer(const RuntimeQueries &Runtime, std::shared_ptr<WriterThread> Files,
         std::unique_ptr<TraceFile> Out, std::unique_ptr<Summary> Sums);
  static void watchProcess();
  static void onSignal(int Signal);
  [[noreturn]] void work();
  void help();
  uint64_t allIfDriversWork() const;
  /// Needs the mutex. Asks the drivers about the commands that were submitted
  /// \p Before.
  void drain(uint64_t Before);

  static inline std::atomic<Tracer *> Instance = nullptr;
  [[gnu::tls_model(
      "initial-exec")]] static inline constinit thread_local uint32_t
      OwnThread = 0;

  const RuntimeQueries &Runtime;
  Sharded<Batch> Batches;
  /// A signal handler can post a semaphore.
  sem_t Wake;
  std::atomic<bool> IsDying = false, IsFinished = false, WatchesExit = false;

  /// Guards the rest.
  std::mutex Mutex;
  const std::shared_ptr<WriterThread> Files;
  RecordProcessor Results;
  Batch Taken;
  bool IsExiting = false;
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
  // In this order, the batch stays whole if memory runs out.
  if (!Name.empty())
    Texts += Name;
  New.NameSize = Name.size();
  if (!Source.empty())
    Texts += Source;
  New.SourceSize = Source.size();
  // The recorder's thread had this memory last.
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
    help();
}

} // namespace offload::tracing

#endif
