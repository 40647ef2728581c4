//===- Stream.cpp - Commands on a thread of their own ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stream.h"

#include "CommandCounter.h"
#include "Launcher.h"
#include "Sharing.h"
#include "ThreadPool.h"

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

/// Commands, and their arguments or patterns. A stream swaps two of these
/// between its threads, so in the steady state it allocates nothing.
struct CommandBuffer {
  using Action = std::variant<std::monostate, backend::Launch, Copy,
                              backend::RectCopy, Fill, StreamPoint>;
  struct Command {
    Action What;
    size_t ByteCount; ///< Its share of Bytes.
    /// Null unless the command is timed. Consecutive commands may share one
    /// span.
    backend::Span *Times;
  };

  CommandBuffer() {
    Commands.reserve(32);
    Bytes.reserve(1024);
  }

  std::vector<Command> Commands;
  std::vector<uint8_t> Bytes;
};

/// After a fault, the stream drops all later commands, and every wait for one
/// of them fails.
class Stream final : public backend::Stream {
public:
  Stream(ThreadPool &Pool, uint64_t ExtraStack)
      : Pool(Pool), Kernels(Pool, ExtraStack) {}

  ~Stream() override {
    {
      offload::ScopedLock Lock(Mutex);
      Closing = true;
    }
    Changed.notifyAll();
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
    std::shared_ptr<backend::Span> Times = Own.Timed ? takeSpan() : nullptr;
    SaveAndRestore Timed(Timing, Times.get());
    uint64_t Before = Given;
    if (Error E = Submit())
      return E;
    // A timed marker needs a command to time, even an empty one.
    if (Times && Given == Before)
      if (Error E = submit(std::monostate()))
        return E;
    Own.moveTo(Counter, Given, std::move(Times));
    return Error::success();
  }

  Error waitFor(backend::Marker &Target) override {
    StreamPoint Other = static_cast<Marker &>(Target).point();
    return Other.Counter == Counter ? Error::success()
                                    : submit(std::move(Other));
  }

  Expected<bool> isIdle() override { return Counter->hasReached(Submitted); }
  Error synchronize() override { return Counter->wait(Submitted); }
  Expected<bool> synchronizeUntil(backend::TimePoint End) override {
    return Counter->waitUntil(Submitted, End);
  }

private:
  /// A submitter waits once it is between one and two times this many commands
  /// ahead of the stream.
  static constexpr uint64_t MaxAhead = 4096;

  Error start() {
    if (Thread.joinable())
      return Error::success();
    return Pool.startThread([this] { serve(); }).moveInto(Thread);
  }

  /// Returns a span for the next timed commands. Spans are allocated in blocks,
  /// so that few cache lines pass between the threads.
  std::shared_ptr<backend::Span> takeSpan() {
    if (Blocks.empty() || SpansTaken == SpanBlock().size()) {
      while (!Blocks.empty() &&
             expectedToOptional(Counter->hasReached(Blocks.front().Until))
                 .value_or(true))
        Blocks.pop_front();
      Blocks.push_back({std::make_shared<SpanBlock>()});
      SpansTaken = 0;
    }
    const std::shared_ptr<SpanBlock> &Spans = Blocks.back().Spans;
    return {Spans, &(*Spans)[SpansTaken++]};
  }

  Error submit(CommandBuffer::Action What, ArrayRef<uint8_t> Bytes = {}) {
    if (Error E = start())
      return E;
    // A client that never waits must not use up the memory. A fault is left for
    // the client's own waits to report.
    if (Given > MaxAhead && Given % MaxAhead == 0)
      consumeError(Counter->wait(Given - MaxAhead));
    bool MustWake = false;
    {
      offload::ScopedLock Lock(Mutex);
      MustWake = std::exchange(IsAsleep, false);
      Pending.Commands.push_back({std::move(What), Bytes.size(), Timing});
      append_range(Pending.Bytes, Bytes);
      Submitted.store(++Given, std::memory_order_release);
      // The stream's thread used this buffer last, so its next cache lines are
      // fetched early.
      for (size_t Ahead : {256, 320})
        __builtin_prefetch(reinterpret_cast<void *>(
                               uintptr_t(&Pending.Commands.back()) + Ahead),
                           /*ForWriting=*/1);
    }
    if (MustWake)
      Changed.notifyOne();
    if (Timing)
      Blocks.back().Until = Given;
    return Error::success();
  }

  /// Waits briefly, unless a thread is waiting for the commands. Each time that
  /// the stream's thread takes commands, the submitter loses cache lines, which
  /// costs more than a small kernel. So it pays to take many at once.
  void letCommandsGather(uint64_t Taken, Clock::time_point Since) {
    constexpr std::chrono::microseconds Moment(20);
    while (!Counter->isAwaited(Taken) && Clock::now() < Since + Moment)
      std::this_thread::yield();
  }

  /// The body of the stream's thread.
  void serve() {
    CommandBuffer Running;
    Clock::duration Worked{};
    for (uint64_t Taken = 0;; Taken += Running.Commands.size()) {
      Running.Commands.clear();
      Running.Bytes.clear();
      auto HasNews = [&] { return Submitted != Taken || Closing; };
      pollBriefly(HasNews, Worked);
      {
        offload::ScopedLock Lock(Mutex);
        while (!HasNews()) {
          IsAsleep = true;
          Changed.wait(Mutex);
        }
        if (Closing)
          return;
        std::swap(Running, Pending);
        assert(Taken + Running.Commands.size() == Submitted &&
               "every command is taken once");
      }
      Clock::time_point Start = Clock::now();
      ArrayRef<uint8_t> Bytes = Running.Bytes;
      for (auto &[What, ByteCount, Times] : Running.Commands) {
        if (Times && !Times->Start)
          Times->Start = readClock();
        Error Outcome = Counter->hasFailed()
                            ? Error::success()
                            : execute(What, Bytes.take_front(ByteCount));
        if (Times)
          Times->End = readClock();
        Counter->advance(std::move(Outcome));
        Bytes = Bytes.drop_front(ByteCount);
      }
      Worked = Clock::now() - Start;
      letCommandsGather(Taken + Running.Commands.size(), Start);
    }
  }

  Error execute(CommandBuffer::Action &What, ArrayRef<uint8_t> Bytes) {
    if (auto *Other = std::get_if<StreamPoint>(&What))
      return Other->Counter->wait(Other->Count);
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
    /// The number of the last command that writes to the block.
    uint64_t Until = 0;
  };

  ThreadPool &Pool;
  Launcher Kernels;
  const std::shared_ptr<CommandCounter> Counter =
      std::make_shared<CommandCounter>();
  std::thread Thread;

  // Only the submitting thread uses these.
  alignas(64) uint64_t Given = 0;
  /// The span of the record call that is under way, if it is timed.
  backend::Span *Timing = nullptr;
  std::deque<BlockInUse> Blocks;
  size_t SpansTaken = 0;

  alignas(64) offload::BlockingMutex Mutex;
  CommandBuffer Pending GUARDED_BY(Mutex);
  bool IsAsleep GUARDED_BY(Mutex) = false;
  offload::ConditionVariable Changed;
  // These are written under Mutex, and may be read without it.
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
