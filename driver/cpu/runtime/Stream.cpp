//===- Stream.cpp - Commands on a thread of their own ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stream.h"

#include "Launcher.h"
#include "Sharing.h"
#include "ThreadPool.h"

#include "llvm/ADT/ScopeExit.h"

#include <variant>

using namespace llvm;

namespace zep::cpu {

uint64_t readClock() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

namespace {

/// How far a stream has come, in commands. Its markers share it. Only the
/// stream's thread advances it; any thread may ask.
class Timeline {
public:
  void advance(Error Outcome) {
    uint64_t Count = Completed.load(std::memory_order_relaxed) + 1;
    if (Outcome) {
      Failure = toString(std::move(Outcome));
      FailedAt = Count;
    }
    Completed = Count;
    if (Count >= WakeAt) {
      std::lock_guard Lock(Mutex);
      WakeAt = Never;
      Advanced.notify_all();
    }
  }

  bool hasFailed() const { return FailedAt != Never; }

  Expected<bool> hasReached(uint64_t Count) const {
    if (Completed < Count)
      return false;
    if (FailedAt <= Count)
      return makeError(ZE_RESULT_ERROR_DEVICE_LOST, Failure);
    return true;
  }

  Error wait(uint64_t Count) {
    if (!pollBriefly([&] { return Completed >= Count; })) {
      std::unique_lock Lock(Mutex);
      Advanced.wait(Lock, [&] {
        WakeAt = std::min(WakeAt.load(), Count);
        return Completed >= Count;
      });
    }
    return hasReached(Count).takeError();
  }

private:
  static constexpr uint64_t Never = UINT64_MAX;

  std::atomic<uint64_t> Completed = 0, FailedAt = Never;
  /// The least count for which a thread sleeps.
  std::atomic<uint64_t> WakeAt = Never;
  std::string Failure; ///< Written once, before FailedAt.
  std::mutex Mutex;
  std::condition_variable Advanced;
};

struct Point {
  std::shared_ptr<Timeline> Line;
  uint64_t Count = 0;
};

using Stamp = std::shared_ptr<std::atomic<uint64_t>>;

class Marker final : public backend::Marker {
public:
  explicit Marker(bool Timed) : Timed(Timed) {}

  Expected<bool> isReached() override {
    std::lock_guard Lock(Mutex);
    return Place.Line->hasReached(Place.Count);
  }
  Error wait() override {
    Point Current = point();
    return Current.Line->wait(Current.Count);
  }
  Expected<uint64_t> time() override {
    std::lock_guard Lock(Mutex);
    return Time->load();
  }

  Point point() {
    std::lock_guard Lock(Mutex);
    return Place;
  }

  /// Returns where the time is to be written, or null if nobody will ask.
  Stamp moveTo(Point To) {
    std::lock_guard Lock(Mutex);
    Place = std::move(To);
    // An earlier recording may be yet to write to the old one.
    if (Timed && Time.use_count() != 1)
      Time = std::make_shared<Stamp::element_type>();
    return Time;
  }

  const bool Timed;

private:
  std::mutex Mutex;
  Point Place;
  Stamp Time;
};

struct Copy {
  void *To;
  const void *From;
  size_t Size;
};
struct BoxCopy {
  backend::Box To, From;
  backend::Dim3 Extent;
};
struct Fill {
  void *To;
  size_t Size;
};

/// Commands, with the bytes that each came with. It keeps its capacity.
struct Batch {
  using Action =
      std::variant<backend::Launch, Copy, BoxCopy, Fill, Point, Stamp>;
  struct Command {
    Action What;
    size_t ByteCount;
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
  Error copyBox(const backend::Box &To, const backend::Box &From,
                const backend::Dim3 &Extent) override {
    return submit(BoxCopy{To, From, Extent});
  }
  Error fill(void *To, ArrayRef<uint8_t> Pattern, size_t Size) override {
    return submit(Fill{To, Size}, Pattern);
  }

  // Handing a command to the stream's thread costs more than a small kernel.
  Error together(function_ref<Error()> Submit) override {
    IsStaging = true;
    scope_exit Publish([&] {
      IsStaging = false;
      handOver(Staged.Commands, Staged.Bytes);
      Staged.Commands.clear();
      Staged.Bytes.clear();
    });
    return Submit();
  }

  Error record(backend::Marker &Target) override {
    auto &Own = static_cast<Marker &>(Target);
    if (!Own.Timed) {
      Own.moveTo({Line, countGiven()});
      return Error::success();
    }
    // The marker must not point at a command that then cannot be submitted.
    if (Error E = start())
      return E;
    return submit(Own.moveTo({Line, countGiven() + 1}));
  }

  Error waitFor(backend::Marker &Target) override {
    Point Other = static_cast<Marker &>(Target).point();
    return Other.Line == Line ? Error::success() : submit(std::move(Other));
  }

  Expected<bool> isIdle() override { return Line->hasReached(Submitted); }
  Error synchronize() override { return Line->wait(Submitted); }

private:
  static constexpr uint64_t MaxAhead = 4096;

  Error start() {
    if (Thread.joinable())
      return Error::success();
    return Pool.startThread([this] { serve(); }).moveInto(Thread);
  }

  Error submit(Batch::Action What, ArrayRef<uint8_t> Bytes = {}) {
    if (Error E = start())
      return E;
    Batch::Command New{std::move(What), Bytes.size()};
    if (IsStaging) {
      Staged.Commands.push_back(std::move(New));
      append_range(Staged.Bytes, Bytes);
    } else {
      handOver(New, Bytes);
    }
    return Error::success();
  }

  uint64_t countGiven() const { return Submitted + Staged.Commands.size(); }

  void handOver(MutableArrayRef<Batch::Command> Commands,
                ArrayRef<uint8_t> Bytes) {
    // A client that never waits must not fill the memory. Its own waits report
    // any fault.
    if (Submitted > MaxAhead && Submitted % MaxAhead < Commands.size())
      consumeError(Line->wait(Submitted - MaxAhead));
    {
      std::lock_guard Lock(Mutex);
      for (Batch::Command &Each : Commands)
        Pending.Commands.push_back(std::move(Each));
      append_range(Pending.Bytes, Bytes);
      Submitted += Commands.size();
    }
    Changed.notify_one();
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
      for (auto &[What, ByteCount] : Running.Commands) {
        Line->advance(Line->hasFailed()
                          ? Error::success()
                          : execute(What, Bytes.take_front(ByteCount)));
        Bytes = Bytes.drop_front(ByteCount);
      }
      Worked = Clock::now() - Start;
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
    else if (auto *Boxes = std::get_if<BoxCopy>(&What))
      cpu::copyBox(Pool, Boxes->To, Boxes->From, Boxes->Extent);
    else if (auto *Target = std::get_if<Fill>(&What))
      fillMemory(Pool, Target->To, Bytes, Target->Size);
    else
      *std::exchange(std::get<Stamp>(What), nullptr) = readClock();
    return Error::success();
  }

  ThreadPool &Pool;
  Launcher Kernels;
  const std::shared_ptr<Timeline> Line = std::make_shared<Timeline>();
  std::thread Thread;
  /// The submitter's own.
  Batch Staged;
  bool IsStaging = false;

  /// Guards Pending, and writes to the atomics.
  std::mutex Mutex;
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
