//===- Fakes.h - A device whose progress tests control ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_FAKES_H
#define OFFLOAD_FAKES_H

#include "DeviceQueues.h"

#include <gmock/gmock.h>

#include <cstring>

namespace offload::test {

using llvm::cantFail;
using testing::ElementsAre;

/// Returns the text of an error, which is empty for success.
inline std::string textOf(Error Err) { return llvm::toString(std::move(Err)); }
inline Error makeFault() { return makeError(OL_ERRC_BACKEND_FAILURE, "fault"); }

#define EXPECT_SUCCESS(Call) EXPECT_EQ(textOf(Call), "")
#define EXPECT_FAULT(Call)                                                     \
  EXPECT_THAT(textOf(Call), testing::HasSubstr("fault"))

/// Logs its calls. Its commands finish only when the test says so, or when a
/// blocking wait needs them, so no test has to sleep.
class FakeStream final : public StreamTy, public StreamSyncTy {
public:
  explicit FakeStream(TraitsTy Wanted = {.CanPoll = true}) {
    Traits = Wanted;
    Sync = this;
  }

  /// Returns the calls since the last time. Non-blocking polls are left out.
  std::vector<std::string> takeLog() {
    ScopedLock Lock(Mutex);
    return std::exchange(Log, {});
  }
  void finishAll() { Finished = Appended.load(); }
  void setFull() { Full = true; }

  /// If set, these run inside each append and each blocking wait, and give its
  /// result. They play the part of another thread that comes during the call.
  std::function<Error()> OnAppend, OnWait;

  Error launch(GenericKernelTy &, const Launch &) override {
    return append("launch");
  }
  Error copy(void *To, const void *From, size_t Size) override {
    std::memcpy(To, From, Size);
    return append("copy");
  }
  Error copyWhileIdle(void *, const void *, size_t) override {
    return append("copy while idle");
  }
  Error fill(void *, StringRef Pattern, size_t) override {
    return append(Pattern);
  }

  Expected<std::shared_ptr<SignalTy>> signal() override {
    note("signal");
    return std::make_shared<Signal>(*this, Appended);
  }
  Error wait(SignalTy &) override { return append("wait"); }
  Expected<bool> poll(bool Block) override {
    return reach(Appended, Block, "await stream");
  }
  void detachSignals() override {}
  Error time(llvm::function_ref<Error(StreamTy &)> Command,
             std::shared_ptr<CommandTimes> &Times) override {
    if (Error Err = Command(*this))
      return Err;
    Times->set(Interval{Appended, Appended + 1, 0});
    return Error::success();
  }
  std::shared_ptr<TimeSourceTy> getTimeSource() override { return nullptr; }

private:
  struct Signal final : SignalTy {
    Signal(FakeStream &Stream, uint64_t Place) : Stream(Stream), Place(Place) {}
    Expected<bool> poll(bool Block) override {
      return Stream.reach(Place, Block, "await signal");
    }
    FakeStream &Stream;
    const uint64_t Place;
  };

  void note(StringRef Call) {
    ScopedLock Lock(Mutex);
    Log.push_back(Call.str());
  }
  Error append(StringRef Call) {
    note(Call);
    ++Appended;
    return OnAppend ? OnAppend() : Error::success();
  }
  Expected<bool> reach(uint64_t Place, bool Block, StringRef Call) {
    if (!Block)
      return Finished >= Place;
    note(Call);
    if (OnWait)
      if (Error Err = OnWait())
        return Err;
    Finished = std::max(Finished.load(), Place);
    return true;
  }

  std::atomic<uint64_t> Appended = 0, Finished = 0;
  BlockingMutex Mutex;
  std::vector<std::string> Log GUARDED_BY(Mutex);
};

/// A device with fake streams and none of the optional parts.
class FakeDevice final : public GenericDeviceTy {
public:
  FakeDevice(AllocationMap &Map, RuntimeServices &Services)
      : GenericDeviceTy(Map), Queues(*this, Services) {
    Parts = {.Queues = &Queues, .Clock = &Clock};
    Info.add("Name", std::string("fake"), OL_DEVICE_INFO_NAME);
  }

  /// The stream of the queue that was created last.
  FakeStream *LastStream = nullptr;

  Expected<std::unique_ptr<StreamTy>> createStream(bool) override {
    auto Stream = std::make_unique<FakeStream>(
        StreamTy::TraitsTy{.CanPoll = true, .BlocksOnPageable = true});
    LastStream = Stream.get();
    return Stream;
  }
  ol_device_type_t getType() const override { return OL_DEVICE_TYPE_GPU; }
  Expected<uint64_t> getFreeMemory() override { return 0; }
  Expected<olx_peer_access_t> getPeerAccess(GenericDeviceTy &) override {
    return OLX_PEER_ACCESS_NONE;
  }
  Error enablePeerAccess(GenericDeviceTy &) override { return makeFault(); }
  bool canAccess(GenericDeviceTy &, bool) override { return false; }

private:
  bool hasFeature(olx_feature_t) const override { return true; }
  Error checkBinary(const Binary &) override { return makeFault(); }
  Expected<std::shared_ptr<GenericProgramTy>>
  loadBinary(const Binary &, const ProgramOptions &) override {
    return makeFault();
  }

  ClockTy Clock;
  DeviceQueues Queues;
};

/// An empty program, whose destructors fail if the test says so.
class FakeProgram final : public GenericProgramTy {
public:
  explicit FakeProgram(GenericDeviceTy &Device) : GenericProgramTy(Device) {}
  ~FakeProgram() override {
    if (FailsToUnload)
      reportUnload(makeFault());
  }
  std::vector<StringRef> listKernels() const override { return {}; }

  bool FailsToUnload = false;

private:
  Expected<std::unique_ptr<GenericKernelTy>> loadKernel(StringRef) override {
    return nullptr;
  }
  Expected<std::optional<GlobalTy>> findGlobal(StringRef) override {
    return std::nullopt;
  }
  Expected<void *> findFunction(StringRef) override { return nullptr; }
};

/// Has a fake device and one queue on it.
struct FakeDeviceTest : testing::Test {
  ~FakeDeviceTest() override {
    Stream.OnAppend = Stream.OnWait = nullptr;
    Services.drain();
  }

  AllocationMap Map;
  RuntimeServices Services;
  FakeDevice Device{Map, Services};
  std::shared_ptr<GenericQueueTy> Queue =
      cantFail(Device.getQueues().acquire());
  FakeStream &Stream = *Device.LastStream;
};

/// Has a QueueProgress on a fake stream, and nothing else of a queue.
struct FakeStreamTest : testing::Test {
  explicit FakeStreamTest(bool Shared = false)
      : Progress(std::make_unique<FakeStream>(), Shared) {}

  InlineMutex &mutex() RETURN_CAPABILITY(QueueMutex) {
    return Progress.Monitor.mutex();
  }
  bool isUnlocked() {
    if (!mutex().tryLock())
      return false;
    mutex().unlock();
    return true;
  }
  /// Gives the stream a command, as a queue without a backlog does.
  void start(StringRef Name) REQUIRES(QueueMutex) {
    Counters.enqueue();
    Counters.start();
    cantFail(Stream.fill(nullptr, Name, 0));
  }

  QueueProgress Progress;
  CommandCounters &Counters = Progress.Counters;
  FakeStream &Stream = static_cast<FakeStream &>(Progress.getStream());
};

} // namespace offload::test

#endif
