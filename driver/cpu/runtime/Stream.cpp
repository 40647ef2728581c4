//===- Stream.cpp - Commands on a thread of their own ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stream.h"

#include "Launcher.h"
#include "Sharing.h"
#include "ThreadPool.h"
#include "Timeline.h"

#include "llvm/Support/SaveAndRestore.h"

#include <deque>
#include <variant>

using namespace llvm;

namespace zep::cpu {

uint64_t readClock() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

namespace {

struct Copy {
  void *To;
  const void *From;
  size_t Size;
};
struct Fill {
  void *To;
  size_t Size;
};

/// Commands, with the bytes that each came with. It keeps its capacity.
struct Batch {
  using Action = std::variant<std::monostate, backend::Launch, Copy,
                              backend::RectCopy, Fill, Point>;
  struct Command {
    Action What;
    size_t ByteCount;
    /// Null unless it is timed. Several in a row may share one.
    backend::Span *Took;
  };

  Batch() {
    Commands.reserve(32);
    Bytes.reserve(1024);
  }

  std::vector<Command> Commands;
  std::vector<uint8_t> Bytes;
};

/// After a fault it drops all later commands, and every wait for one fails.
class Stream final : public backend::Stream {
public:
  Stream(ThreadPool &Pool, uint64_t ExtraStack)
      : Pool(Pool), Kernels(Pool, ExtraStack) {}

  ~Stream() override {
    {
      std::lock_guard Lock(Mutex);
      Closing = true;
    }
    Changed.notify_all();
    if (Thread.joinable())
      Thread.join();
  }

  Error launch(const backend::Launch &Work) override {
    return submit(Work, Work.Arguments);
  }
  Error copy(void *To, const void *From, size_t Size) override {
    return submit(Copy{To, From, Size});
  }
  Error copyRect(const backend::RectCopy &Rect) override {
    return submit(Rect);
  }
  Error fill(void *To, ArrayRef<uint8_t> Pattern, size_t Size) override {
    return submit(Fill{To, Size}, Pattern);
  }

  Error record(backend::Marker &Target, function_ref<Error()> Submit) override {
    auto &Own = static_cast<Marker &>(Target);
    std::shared_ptr<backend::Span> Took = Own.Timed ? takeSpan() : nullptr;
    SaveAndRestore Timed(Timing, Took.get());
    uint64_t Before = Given;
    if (Error E = Submit())
      return E;
    if (Took && Given == Before)
      if (Error E = submit(std::monostate()))
        return E;
    Own.moveTo(Line, Given, std::move(Took));
    return Error::success();
  }

  Error waitFor(backend::Marker &Target) override {
    Point Other = static_cast<Marker &>(Target).point();
    return Other.Line == Line ? Error::success() : submit(std::move(Other));
  }

  Expected<bool> isIdle() override { return Line->hasReached(Submitted); }
  Error synchronize() override { return Line->wait(Submitted); }
  Expected<bool> synchronizeUntil(backend::TimePoint End) override {
    return Line->waitUntil(Submitted, End);
  }

private:
  static constexpr uint64_t MaxAhead = 4096;

  Error start() {
    if (Thread.joinable())
      return Error::success();
    return Pool.startThread([this] { serve(); }).moveInto(Thread);
  }

  /// Spans lie side by side, so few cache lines pass between the threads.
  std::shared_ptr<backend::Span> takeSpan() {
    if (Blocks.empty() || SpansTaken == SpanBlock().size()) {
      while (!Blocks.empty() &&
             expectedToOptional(Line->hasReached(Blocks.front().Until))
                 .value_or(true))
        Blocks.pop_front();
      Blocks.push_back({std::make_shared<SpanBlock>()});
      SpansTaken = 0;
    }
    const std::shared_ptr<SpanBlock> &Spans = Blocks.back().Spans;
    return {Spans, &(*Spans)[SpansTaken++]};
  }

  Error submit(Batch::Action What, ArrayRef<uint8_t> Bytes = {}) {
    if (Error E = start())
      return E;
    // A client that never waits must not fill the memory. Its own waits report
    // any fault.
    if (Given > MaxAhead && Given % MaxAhead == 0)
      consumeError(Line->wait(Given - MaxAhead));
    {
      std::lock_guard Lock(Mutex);
      Pending.Commands.push_back({std::move(What), Bytes.size(), Timing});
      append_range(Pending.Bytes, Bytes);
      Submitted.store(++Given, std::memory_order_release);
      // The stream's thread had this memory last.
      for (size_t Ahead : {256, 320})
        __builtin_prefetch(reinterpret_cast<void *>(
                               uintptr_t(&Pending.Commands.back()) + Ahead),
                           /*ForWriting=*/1);
    }
    Changed.notify_one();
    if (Timing)
      Blocks.back().Until = Given;
    return Error::success();
  }

  /// Taking a command costs its submitter more than a small kernel does. So
  /// while nobody asks for them, commands get a moment to gather.
  void linger(uint64_t Taken, Clock::time_point Since) {
    constexpr std::chrono::microseconds Moment(20);
    while (!Line->isAwaited(Taken) && Clock::now() < Since + Moment)
      std::this_thread::yield();
  }

  void serve() {
    Batch Running;
    Clock::duration Worked{};
    for (uint64_t Taken = 0;; Taken += Running.Commands.size()) {
      Running.Commands.clear();
      Running.Bytes.clear();
      auto HasNews = [&] { return Submitted != Taken || Closing; };
      pollBriefly(HasNews, Worked);
      {
        std::unique_lock Lock(Mutex);
        Changed.wait(Lock, HasNews);
        if (Closing)
          return;
        std::swap(Running, Pending);
      }
      Clock::time_point Start = Clock::now();
      ArrayRef<uint8_t> Bytes = Running.Bytes;
      for (auto &[What, ByteCount, Took] : Running.Commands) {
        if (Took && !Took->Start)
          Took->Start = readClock();
        Error Outcome = Line->hasFailed()
                            ? Error::success()
                            : execute(What, Bytes.take_front(ByteCount));
        if (Took)
          Took->End = readClock();
        Line->advance(std::move(Outcome));
        Bytes = Bytes.drop_front(ByteCount);
      }
      Worked = Clock::now() - Start;
      linger(Taken + Running.Commands.size(), Start);
    }
  }

  Error execute(Batch::Action &What, ArrayRef<uint8_t> Bytes) {
    if (auto *Other = std::get_if<Point>(&What))
      return Other->Line->wait(Other->Count);
    MemoryUse Using;
    if (auto *Work = std::get_if<backend::Launch>(&What)) {
      Work->Arguments = Bytes;
      return Kernels.run(*Work);
    }
    if (auto *Range = std::get_if<Copy>(&What))
      copyMemory(Pool, Range->To, Range->From, Range->Size);
    else if (auto *Rect = std::get_if<backend::RectCopy>(&What))
      cpu::copyRect(Pool, *Rect);
    else if (auto *Target = std::get_if<Fill>(&What))
      fillMemory(Pool, Target->To, Bytes, Target->Size);
    return Error::success();
  }

  using SpanBlock = std::array<backend::Span, 64>;
  struct BlockInUse {
    std::shared_ptr<SpanBlock> Spans;
    /// The last command that writes to it.
    uint64_t Until = 0;
  };

  ThreadPool &Pool;
  Launcher Kernels;
  const std::shared_ptr<Timeline> Line = std::make_shared<Timeline>();
  std::thread Thread;

  /// The submitter's own.
  alignas(64) uint64_t Given = 0;
  backend::Span *Timing = nullptr;
  std::deque<BlockInUse> Blocks;
  size_t SpansTaken = 0;

  /// Guards Pending, and writes to the atomics.
  alignas(64) std::mutex Mutex;
  std::condition_variable Changed;
  Batch Pending;
  std::atomic<uint64_t> Submitted = 0;
  std::atomic<bool> Closing = false;
};

} // namespace

std::unique_ptr<backend::Stream> createStream(ThreadPool &Pool,
                                              uint64_t ExtraStack) {
  return std::make_unique<Stream>(Pool, ExtraStack);
}

std::unique_ptr<backend::Marker> createMarker(bool Timed) {
  return std::make_unique<Marker>(Timed);
}

} // namespace zep::cpu
