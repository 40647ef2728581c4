//===- WriterThread.h - A thread with private descriptors -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRACING_WRITERTHREAD_H
#define OFFLOAD_TRACING_WRITERTHREAD_H

#include "Record.h"
#include "support/Mutex.h"
#include "support/Thread.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <thread>

namespace offload::tracing {

/// A thread with a table of file descriptors of its own, which starts with only
/// a copy of stderr. The program may close or replace any of its descriptors at
/// any time, so a write through the shared table could land in one of the
/// program's files. Only one thread may call it at a time.
class WriterThread {
public:
  static Expected<std::shared_ptr<WriterThread>> create();
  WriterThread(const WriterThread &) = delete;
  /// Closes the descriptors.
  ~WriterThread();

  /// Runs \p Task on the thread, and waits for it. The task must not throw.
  void run(llvm::function_ref<void()> Task);
  /// Writes at \p Offset, or else at the file's position. Returns errno, or 0.
  int write(int File, StringRef Bytes, std::optional<uint64_t> Offset = {});
  /// Writes to the stderr that the program had when tracing started. It takes
  /// no lock of stdio, which a crashed thread may hold.
  void print(StringRef Text);

private:
  WriterThread();
  void work();

  BlockingMutex Mutex;
  ConditionVariable Changed;
  llvm::function_ref<void()> Pending GUARDED_BY(Mutex);
  /// Only the thread uses this.
  bool IsStopping = false;
  std::thread Thread;
};

} // namespace offload::tracing

#endif
