//===- ThreadPool.cpp - Spreads a range over the cores --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ThreadPool.h"

#include "Error.h"

#include <algorithm>
#include <cfenv>
#include <future>

namespace zep::cpu {

/// One call of forEach. It lives on the caller's stack.
/// The range is divided into parts. Each thread starts on a part of its own,
/// and then helps with the other parts. So from loop to loop a thread meets the
/// same memory, which is then in its caches and on its socket. The caller takes
/// the parts in order, so the first unfinished piece is always under way, and
/// later pieces may wait for it.
struct ThreadPool::Loop {
  Loop(uint64_t Count, uint64_t Grain, unsigned Cores, Body Work)
      : Count(Count), Grain(Grain), Grains((Count - 1) / Grain + 1),
        PartCount(std::min<uint64_t>({Cores, Grains, MaxParts})), Work(Work) {
    for (unsigned I = 0; I < PartCount; ++I)
      new (&Parts[I]) Part{startOf(I)};
  }

  Clock::duration age() const { return Clock::now() - Start; }

  uint64_t startOf(unsigned Index) const {
    return Grains / PartCount * Index +
           std::min<uint64_t>(Index, Grains % PartCount);
  }

  void run(unsigned Thread) {
    for (unsigned I = 0; I < PartCount; ++I)
      runPart((Thread + I) % PartCount);
  }

  /// Takes pieces of one part. Early pieces are long, which helps the
  /// prefetcher. Later pieces are short, so that all threads end together.
  void runPart(unsigned Index) {
    std::atomic<uint64_t> &Next = Parts[Index].Next;
    uint64_t Limit = startOf(Index + 1);
    for (uint64_t Begin = Next; Begin < Limit && !Dropped; Begin = Next) {
      uint64_t End = Begin + std::max<uint64_t>(1, (Limit - Begin) / 4);
      if (Next.compare_exchange_weak(Begin, End) &&
          !Work(Begin * Grain, End == Grains ? Count : End * Grain))
        Dropped = true;
    }
  }

  static constexpr unsigned MaxParts = 256;
  struct alignas(64) Part {
    /// The first grain that no thread has taken.
    std::atomic<uint64_t> Next;
  };

  const uint64_t Count, Grain, Grains;
  const unsigned PartCount;
  const Body Work;
  const Clock::time_point Start = Clock::now();
  std::atomic<bool> Dropped = false;
  std::atomic<unsigned> Helping = 0;
  /// The union keeps the parts beyond PartCount from being initialized.
  union {
    Part Parts[MaxParts];
  };
};

ThreadPool::ThreadPool() : Cores(std::max(1U, CPUs.count())) {}

llvm::Expected<std::thread>
ThreadPool::startThread(std::function<void()> Main) const {
  try {
    return offload::startThread([this, Main = std::move(Main)] {
      pthread_setname_np(pthread_self(), "ze-portable");
      CPUs.applyToThisThread();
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

void ThreadPool::help(unsigned Thread) {
  for (Clock::duration Worked{};;) {
    pollBriefly([&] { return Wanted.load(std::memory_order_relaxed); }, Worked);
    offload::ScopedLock Lock(Mutex);
    ++SleepingHelpers;
    while (Open.empty())
      Offered.wait(Mutex);
    --SleepingHelpers;
    Loop &L = **std::ranges::min_element(
        Open, {}, [](const Loop *Each) { return Each->Helping.load(); });
    ++L.Helping;
    Lock.unlock();
    L.run(Thread);
    Worked = L.age();
    Lock.lock();
    withdraw(L);
    if (--L.Helping == 0)
      Left.notifyAll();
  }
}

void ThreadPool::forEach(uint64_t Count, uint64_t Grain, Body Work) {
  assert(Grain && "a piece is not empty");
  if (Count == 0)
    return;
  if (Count <= Grain || Cores == 1) {
    Work(0, Count);
    return;
  }

  Loop L(Count, Grain, Cores, Work);
  uint64_t Useful = std::min<uint64_t>(Cores - 1, (Count - 1) / Grain);
  offload::ScopedLock Lock(Mutex);
  // A helper that cannot start is no error, since the caller can run the loop
  // alone.
  for (; Helpers < Useful; ++Helpers)
    if (auto Helper = expectedToOptional(
            startThread([this, Thread = Helpers + 1] { help(Thread); })))
      Helper->detach();
  Open.push_back(&L);
  Wanted = true;
  uint64_t ToWake = std::min<uint64_t>(Useful, SleepingHelpers);
  Lock.unlock();
  for (uint64_t I = 0; I < ToWake; ++I)
    Offered.notifyOne();

  L.run(0);

  Lock.lock();
  withdraw(L);
  Lock.unlock();
  auto Alone = [&] { return L.Helping == 0; };
  if (pollBriefly(Alone, L.age()))
    return;
  Lock.lock();
  while (!Alone())
    Left.wait(Mutex);
}

llvm::Error ThreadPool::forAllAtOnce(uint64_t Count, Body Work) const {
  assert(Count && "a grid is not empty");
  std::promise<bool> AllStarted;
  std::shared_future<bool> Go = AllStarted.get_future();
  std::vector<std::thread> Threads(Count - 1);
  llvm::Error Failure = [&]() -> llvm::Error {
    for (uint64_t I = 1; I < Count; ++I)
      if (llvm::Error E = startThread([=] {
                            if (Go.get())
                              Work(I, I + 1);
                          }).moveInto(Threads[I - 1]))
        return E;
    return llvm::Error::success();
  }();
  AllStarted.set_value(!Failure);
  if (Go.get())
    Work(0, 1);
  for (std::thread &Each : Threads)
    if (Each.joinable())
      Each.join();
  return Failure;
}

} // namespace zep::cpu
