//===- ThreadPool.cpp - Spreads a range over the cores --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ThreadPool.h"

#include "Error.h"

#include <algorithm>
#include <cfenv>

namespace zep::cpu {

/// Lives on the stack of the caller of forEach.
struct ThreadPool::Loop {
  uint64_t Count, Grain, Shares;
  Body Work;
  std::atomic<uint64_t> Next = 0;
  std::atomic<unsigned> Helping = 0;

  /// Pieces start long, for the prefetcher, and shrink, to end together.
  void run() {
    uint64_t Begin = Next.load(std::memory_order_relaxed);
    while (Begin < Count) {
      uint64_t Rest = Count - Begin;
      uint64_t End = Begin + std::min(Rest, std::max(Grain, Rest / Shares));
      if (!Next.compare_exchange_weak(Begin, End, std::memory_order_relaxed))
        continue;
      if (!Work(Begin, End))
        Next.store(Count, std::memory_order_relaxed);
      Begin = Next.load(std::memory_order_relaxed);
    }
  }
};

ThreadPool::ThreadPool() {
  sched_getaffinity(0, sizeof(Affinity), Affinity.data());
  Cores = std::max(1, CPU_COUNT_S(sizeof(Affinity), Affinity.data()));
}

llvm::Expected<std::thread>
ThreadPool::startThread(std::function<void()> Main) const {
  try {
    return std::thread([this, Main = std::move(Main)] {
      pthread_setname_np(pthread_self(), "ze-portable");
      sched_setaffinity(0, sizeof(Affinity), Affinity.data());
      std::fesetenv(FE_DFL_ENV);
      Main();
    });
  } catch (const std::system_error &Failure) {
    return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     llvm::Twine("cannot start a thread: ") + Failure.what());
  }
}

void ThreadPool::withdraw(Loop &L) {
  std::erase(Open, &L);
  Wanted = !Open.empty();
}

void ThreadPool::help() {
  for (;;) {
    pollBriefly([&] { return Wanted.load(std::memory_order_relaxed); });
    std::unique_lock Lock(Mutex);
    Offered.wait(Lock, [&] { return Wanted.load(); });
    Loop &L = **std::ranges::min_element(
        Open, {}, [](const Loop *Each) { return Each->Helping.load(); });
    ++L.Helping;
    Lock.unlock();
    L.run();
    Lock.lock();
    withdraw(L);
    if (--L.Helping == 0)
      Left.notify_all();
  }
}

void ThreadPool::forEach(uint64_t Count, uint64_t Grain, Body Work) {
  if (Count == 0)
    return;
  if (Count <= Grain || Cores == 1) {
    Work(0, Count);
    return;
  }

  Loop L{Count, Grain, uint64_t(4) * Cores, Work};
  uint64_t Useful = std::min<uint64_t>(Cores - 1, (Count - 1) / Grain);
  std::unique_lock Lock(Mutex);
  // The loop gets done without a helper that cannot start.
  for (; Helpers < Useful; ++Helpers)
    if (auto Helper = expectedToOptional(startThread([this] { help(); })))
      Helper->detach();
  Open.push_back(&L);
  Wanted = true;
  Lock.unlock();
  for (uint64_t I = 0; I < Useful; ++I)
    Offered.notify_one();

  L.run();

  Lock.lock();
  withdraw(L);
  Lock.unlock();
  auto Alone = [&] { return L.Helping == 0; };
  if (pollBriefly(Alone))
    return;
  Lock.lock();
  Left.wait(Lock, Alone);
}

} // namespace zep::cpu
