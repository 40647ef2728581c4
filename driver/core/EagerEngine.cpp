//===- EagerEngine.cpp - The engine of normal operation -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// A command goes straight to the stream, unless it waits for an event whose
// signal nobody has submitted. Such a command is held back, with all commands
// after it, and the thread that signals the event submits them. So the engine
// needs no thread of its own.
//
//===----------------------------------------------------------------------===//

#include "EagerEngine.h"

#include "MemoryUsers.h"

#include <deque>

using namespace llvm;
using namespace zep;

namespace {

class EagerEngine final : public Engine {
public:
  using Engine::Engine;

  Error submit(const Command &Next) override {
    Waiters Woken;
    offload::ScopedLock Lock(Mutex);
    Expected<bool> Done = Held.empty() ? attempt(Next, Woken) : false;
    if (Done && !*Done) {
      Held.emplace_back(Next);
      ++EverHeld;
    }
    Lock.unlock();
    resumeAll(Woken);
    return Done.takeError();
  }

  // This needs no lock. Only the caller can add held commands, and while there
  // are none, no other thread uses the stream.
  backend::Stream *getDirectStream() override {
    return EverResumed == EverHeld && !HasFailed ? Stream.get() : nullptr;
  }

  Expected<bool> wait(Deadline Limit) override {
    return waitThrough(EverHeld, Limit);
  }

  Error waitForUsers(const Allocation &Memory) override {
    offload::ScopedLock Lock(Mutex);
    for (Indexed = std::max<uint64_t>(Indexed, EverResumed); Indexed < EverHeld;
         ++Indexed)
      Users.add(Indexed, Held[Indexed - EverResumed]);
    std::vector<uint64_t> Found = Users.find(Memory);
    Lock.unlock();
    return waitThrough(Found.empty() ? 0 : Found.back() + 1, Deadline())
        .takeError();
  }

  bool acceptsBatches() const override { return true; }

  void abandon(Error Cause) override {
    {
      offload::ScopedLock Lock(Mutex);
      Failed.keep(std::move(Cause));
      HasFailed = Abandoned = true;
    }
    Waiters Woken{shared_from_this()};
    resumeAll(Woken);
    consumeError(waitForRunning());
  }

  void resume(Waiters &Woken) override {
    // A finished command may hold the last reference to an object whose
    // destructor takes locks, so the commands are destroyed after the unlock.
    std::vector<StoredCommand> Finished;
    offload::ScopedLock Lock(Mutex);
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
      if (EverResumed < Indexed)
        Users.remove(EverResumed, Held.front());
      Finished.push_back(std::move(Held.front()));
    }
    assert(EverHeld - EverResumed == Held.size() &&
           "the counters describe the held commands");
    Resumed.notifyAll();
  }

private:
  /// Gives \p Next to the stream, or returns false if it has to be held back.
  Expected<bool> attempt(const Command &Next, Waiters &Woken) REQUIRES(Mutex) {
    for (size_t I = std::exchange(WaitsPassed, 0); I < Next.Waits.size(); ++I) {
      Expected<bool> Passed =
          unwrap(Next.Waits[I]).makeStreamWait(*Stream, *this);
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

  /// Waits until the first \p Count commands that were ever held have reached
  /// the stream, and then for the stream.
  Expected<bool> waitThrough(uint64_t Count, Deadline Limit) {
    // The usual case avoids the lock, because a submitter may hold it through a
    // long copy.
    if (EverResumed < Count || HasFailed) {
      offload::ScopedLock Lock(Mutex);
      while (EverResumed < Count)
        if (!Resumed.sleep(Mutex, Limit))
          return false;
      if (Failed) {
        consumeError(waitForRunning());
        return Failed.error();
      }
    }
    return waitForStream(Limit);
  }

  /// Taken before the mutex of any event.
  offload::BlockingMutex Mutex;
  Notifier Resumed GUARDED_BY(Mutex);
  std::deque<StoredCommand> Held GUARDED_BY(Mutex);
  /// Has the held commands with a number below Indexed. Commands are added only
  /// when a free asks, since most programs never need the index.
  MemoryUsers Users GUARDED_BY(Mutex);
  uint64_t Indexed GUARDED_BY(Mutex) = 0;
  /// How many waits of the first held command are already in the stream.
  size_t WaitsPassed GUARDED_BY(Mutex) = 0;
  StickyError Failed GUARDED_BY(Mutex);
  bool Abandoned GUARDED_BY(Mutex) = false;

  // Held commands are numbered from 0. These are written under Mutex, and may
  // be read without it.
  std::atomic<uint64_t> EverHeld = 0, EverResumed = 0;
  std::atomic<bool> HasFailed = false;
};

} // namespace

std::shared_ptr<Engine>
zep::makeEagerEngine(Device &Dev, std::unique_ptr<backend::Stream> Stream) {
  return std::make_shared<EagerEngine>(Dev, std::move(Stream));
}
