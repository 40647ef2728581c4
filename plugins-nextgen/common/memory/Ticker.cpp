//===- Ticker.cpp - A thread that works once a second ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Ticker.h"

#include "support/Fork.h"
#include "support/Thread.h"

#include <cstdlib>
#include <future>
#include <unistd.h>

namespace offload {

struct Ticker::Worker {
  std::promise<void> Stop;
  std::future<void> Stopped = Stop.get_future();
  std::thread Thread;
};

/// Held during each tick. It guards TicksAreOver.
static std::recursive_mutex TickMutex;
static bool TicksAreOver = false;
/// The last process that has started a ticker's thread.
static std::atomic<pid_t> TickingProcess = 0;

/// Drivers shut down at exit, after which a tick must not call them.
static void endTicksAtExit() {
  if (TickingProcess != getpid())
    return;
  std::lock_guard Lock(TickMutex);
  TicksAreOver = true;
}

Ticker::Ticker(std::function<void()> Tick) : Tick(std::move(Tick)) {}

Ticker::~Ticker() { stop(); }

std::unique_lock<std::recursive_mutex> Ticker::excludeTicks() {
  return std::unique_lock(TickMutex);
}

void Ticker::start() {
  pid_t Self = getpid();
  if (Home == Self || Home.exchange(Self) == Self)
    return;
  ForkDelay Delay;
  if (TickingProcess.exchange(Self) == 0)
    std::atexit(endTicksAtExit);
  // A parent's worker can be neither joined nor destroyed.
  std::ignore = Running.release();
  try {
    auto New = std::make_unique<Worker>();
    New->Thread = startThread([this, &Own = *New] { run(Own); });
    Running = std::move(New);
  } catch (const std::exception &) {
    // Nothing depends on ticks, and the next call tries again.
    Home = 0;
  }
}

void Ticker::stop() {
  if (Home.exchange(0) != getpid()) {
    std::ignore = Running.release();
    return;
  }
  Running->Stop.set_value();
  Running->Thread.join();
  Running.reset();
}

void Ticker::run(Worker &Own) {
  pthread_setname_np(pthread_self(), "offload-pools");
  while (Own.Stopped.wait_for(std::chrono::seconds(1)) ==
         std::future_status::timeout) {
    ForkDelay Delay;
    std::lock_guard Lock(TickMutex);
    if (TicksAreOver)
      return;
    try {
      Tick();
    } catch (const std::bad_alloc &) {
      return;
    }
  }
}

} // namespace offload
