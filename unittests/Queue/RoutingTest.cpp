//===- RoutingTest.cpp - Where a queue sends each command -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fakes.h"

#include <latch>

namespace offload::test {
namespace {

struct RoutingTest : FakeDeviceTest {
  Error fill(StringRef Name) { return Queue->fill(nullptr, Name, 0); }
};

TEST_F(RoutingTest, CommandsWaitBehindAUserEventAndOwnTheirInputs) {
  std::shared_ptr<UserSignal> Gate = Services.Events.create();
  EXPECT_SUCCESS(fill("a"));
  EXPECT_THAT(Stream.takeLog(), ElementsAre("a"));
  EXPECT_SUCCESS(Queue->synchronize());
  Stream.takeLog();

  EXPECT_SUCCESS(Queue->waitEvent({.Outside = Gate}));
  std::string Pattern = "b";
  EXPECT_SUCCESS(fill(Pattern));
  Pattern[0] = 'x';
  EXPECT_FALSE(cantFail(Queue->isEmpty()));
  EXPECT_THAT(Stream.takeLog(), ElementsAre());
  Gate->complete();
  EXPECT_SUCCESS(Queue->synchronize());
  EXPECT_THAT(Stream.takeLog(), ElementsAre("b", "await stream"));
}

TEST_F(RoutingTest, APageableCopyNeedsAnIdleStream) {
  int To = 0, From = 0;
  EXPECT_SUCCESS(fill("a"));
  EXPECT_SUCCESS(Queue->copy(&To, &From, 4, {}));
  EXPECT_SUCCESS(Queue->copy(&To, &From, 4, {.Pageable = true}));
  EXPECT_SUCCESS(Queue->synchronize());
  EXPECT_THAT(Stream.takeLog(), ElementsAre("a", "copy", "await stream",
                                            "copy while idle", "await stream"));
}

TEST_F(RoutingTest, AReadBackIsDeliveredBeforeItsBufferIsReleased) {
  static int Pinned;
  int To = 0, From = 7;
  MemoryBlock Block{.Base = reinterpret_cast<char *>(&Pinned)};
  StagingBuffer Buffer({&Block, 0}, [](MemoryChunk) { Pinned = -1; });
  EXPECT_SUCCESS(Queue->readBack(&To, &From, 4, std::move(Buffer)));
  EXPECT_SUCCESS(Queue->synchronize());
  EXPECT_EQ(To, 7);
  EXPECT_EQ(Pinned, -1);
}

TEST_F(RoutingTest, ACommandThatMeetsAWaitIsDeferredAndLaterWaitsUseSignals) {
  EXPECT_SUCCESS(fill("a"));
  bool IsFirst = true;
  Stream.OnWait = [&] {
    if (std::exchange(IsFirst, false)) {
      EXPECT_SUCCESS(fill("b"));
      EXPECT_THAT(Stream.takeLog(), ElementsAre("a", "await stream"));
    }
    return Error::success();
  };
  EXPECT_SUCCESS(Queue->synchronize());
  EXPECT_SUCCESS(Queue->synchronize());
  EXPECT_THAT(Stream.takeLog(),
              ElementsAre("b", "signal", "await signal", "await stream"));
}

TEST_F(RoutingTest, TheQueueAnswersWhileAnAppendWaitsForRoom) {
  Stream.setFull();
  Stream.OnAppend = [&] { return Queue->isComplete(1).takeError(); };
  EXPECT_SUCCESS(fill("a"));
  EXPECT_THAT(Stream.takeLog(), ElementsAre("a"));
}

TEST_F(RoutingTest, ResourcesStayBoundedIfNobodyWaits) {
  // The queue must answer during the waits that this takes.
  Stream.OnWait = [&] { return Queue->isComplete(0).takeError(); };
  std::vector<std::weak_ptr<Resource>> Watched;
  for (int I = 0; I < 3000; ++I) {
    auto Object = std::make_shared<Resource>();
    Watched.push_back(Object);
    cantFail(Queue->enqueue(
        {CommandInfo::Other, "a"},
        [](StreamTy &On) { return On.fill(nullptr, "a", 0); },
        std::move(Object)));
  }
  EXPECT_LE(llvm::count_if(Watched, [](auto &Each) { return !Each.expired(); }),
            1024);
  EXPECT_FALSE(Watched.back().expired());
}

TEST_F(RoutingTest, AnEventOfTheSameDeviceIsAwaitedInTheStream) {
  EXPECT_SUCCESS(fill("a"));
  GenericEventTy Event = cantFail(Queue->createEvent());
  auto Other = cantFail(Device.getQueues().acquire());
  EXPECT_SUCCESS(Other->waitEvent(Event));
  EXPECT_THAT(Device.LastStream->takeLog(), ElementsAre("wait"));
  Services.drain();
}

TEST_F(RoutingTest, AWaitThatAvoidsTheHostEndsWhenAHostFunctionStarts) {
  // The first task is the runtime's own, so a wait does not give up on it.
  std::latch Waiting(1), GaveUp(1);
  EXPECT_SUCCESS(Queue->runOnHost({CommandInfo::Host, "copy"}, [&] {
    Waiting.wait();
    return Error::success();
  }));
  EXPECT_SUCCESS(Queue->launchHostFunction(
      [](void *Latch) { static_cast<std::latch *>(Latch)->wait(); }, &GaveUp));
  Waiting.count_down();
  Queue->waitUntilPast(2, /*UnlessHostHolds=*/true);
  EXPECT_FALSE(Queue->isPast(2));
  GaveUp.count_down();
  EXPECT_SUCCESS(Queue->synchronize());
}

TEST_F(RoutingTest, AMissingPartIsRefusedWhateverTheDeviceClaims) {
  EXPECT_FALSE(Device.supports(OLX_FEATURE_LINKING));
  EXPECT_THAT(textOf(Device.getLinker().takeError()),
              testing::HasSubstr("'fake' has no linker"));
}

} // namespace
} // namespace offload::test
