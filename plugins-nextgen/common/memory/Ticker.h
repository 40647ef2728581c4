//===- Ticker.h - A thread that works once a second -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TICKER_H
#define OFFLOAD_TICKER_H

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <sys/types.h>

namespace offload {

/// Calls a function once a second, on a thread that starts on request. No tick
/// overlaps a fork, or runs once the process has begun to exit. Thread-safe.
class Ticker {
public:
  explicit Ticker(std::function<void()> Tick);
  ~Ticker();

  /// Starts the thread, unless this process has it. A forked child has not.
  void start();
  /// Waits for a running tick, and ends the thread. No other thread may call
  /// start() meanwhile.
  void stop();

  /// Waits for a running tick, and holds up the next while the result lives.
  /// A tick may call this too.
  static std::unique_lock<std::recursive_mutex> excludeTicks();

private:
  struct Worker;
  void run(Worker &Own);

  const std::function<void()> Tick;
  /// The process that has the thread, or 0.
  std::atomic<pid_t> Home = 0;
  std::unique_ptr<Worker> Running;
};

} // namespace offload

#endif
