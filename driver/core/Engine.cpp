//===- Engine.cpp - The engine of normal operation ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A command goes straight to the stream, unless it waits for an event whose
// signal nobody has submitted. Then it is held, with all that follows it, and
// the thread that signals the event submits them. So there is no worker thread.
//
//===----------------------------------------------------------------------===//

#include "Engine.h"

#include <deque>

using namespace llvm;
using namespace zep;

namespace {

class EagerEngine final : public Engine {
public:
  using Engine::Engine;

  Error submit(const Command &Next) override {
    Waiters Woken;
    std::unique_lock Lock(Mutex);
    Expected<bool> Done = Held.empty() ? attempt(Next, Woken) : false;
    if (Done && !*Done) {
      Held.emplace_back(Next);
      ++EverHeld;
    }
    Lock.unlock();
    resumeAll(Woken);
    return Done.takeError();
  }

  // Only the caller can add held commands, and without them nobody else
  // submits.
  backend::Stream *getClearStream() override {
    return EverResumed == EverHeld && !HasFailed ? Stream.get() : nullptr;
  }

  Expected<bool> wait(Deadline Limit) override {
    return waitThrough(EverHeld, Limit);
  }

  Error waitForUsers(const Allocation &Memory) override {
    std::unique_lock Lock(Mutex);
    uint64_t Last = EverHeld;
    for (const StoredCommand &Candidate : reverse(Held)) {
      if (Candidate.mayUse(Memory))
        break;
      --Last;
    }
    Lock.unlock();
    return waitThrough(Last, Deadline()).takeError();
  }

  bool isKnownToUse(const Allocation &) override { return false; }
  bool isKnownToBeBusy() override { return false; }

  void abandon(Error Cause) override {
    {
      std::lock_guard Lock(Mutex);
      Failed.keep(std::move(Cause));
      HasFailed = Abandoned = true;
    }
    Waiters Woken{shared_from_this()};
    resumeAll(Woken);
    consumeError(waitForRunning());
  }

  void resume(Waiters &Woken) override {
    // These may hold the last reference to an object whose end takes locks.
    std::vector<StoredCommand> Finished;
    std::lock_guard Lock(Mutex);
    for (; !Held.empty(); Held.pop_front(), ++EverResumed) {
      Expected<bool> Done =
          Abandoned ? Failed.error() : attempt(Held.front(), Woken);
      if (Done && !*Done)
        break;
      if (!Done) {
        Failed.keep(Done.takeError());
        HasFailed = true;
        if (Event *Signal = Held.front().Signal)
          Signal->signal(Failed, Woken);
      }
      Finished.push_back(std::move(Held.front()));
    }
    Resumed.notify_all();
  }

private:
  /// Submits \p Next, or returns false if it has to be held.
  Expected<bool> attempt(const Command &Next, Waiters &Woken) {
    for (size_t I = std::exchange(WaitsPassed, 0); I < Next.Waits.size(); ++I) {
      Expected<bool> Passed = unwrap(Next.Waits[I]).precede(*Stream, *this);
      if (!Passed)
        return Passed;
      if (!*Passed) {
        WaitsPassed = I;
        return false;
      }
    }
    if (Failed)
      return Failed.error();
    auto Run = [&] { return Next.run(Dev, *Stream); };
    if (Error Err =
            Next.Signal ? Next.Signal->record(Dev, *Stream, Run, Woken) : Run())
      return Err;
    return true;
  }

  /// Waits for the first \p Count commands ever held, and then for the stream.
  Expected<bool> waitThrough(uint64_t Count, Deadline Limit) {
    // The lock is avoided because a submitter may hold it through a long copy.
    if (EverResumed < Count || HasFailed) {
      std::unique_lock Lock(Mutex);
      if (!Limit.sleep(Resumed, Lock, [&] { return EverResumed >= Count; }))
        return false;
      if (Failed) {
        consumeError(waitForRunning());
        return Failed.error();
      }
    }
    return waitForStream(Limit);
  }

  std::mutex Mutex;
  std::condition_variable Resumed;
  std::deque<StoredCommand> Held;
  size_t WaitsPassed = 0; ///< Of the first held command.
  std::atomic<uint64_t> EverHeld = 0, EverResumed = 0;
  Failure Failed;
  std::atomic<bool> HasFailed = false;
  bool Abandoned = false;
};

} // namespace

std::shared_ptr<Engine>
zep::makeEagerEngine(Device &Dev, std::unique_ptr<backend::Stream> Stream) {
  return std::make_shared<EagerEngine>(Dev, std::move(Stream));
}
