//===- CallbackTest.cpp - User events and callbacks -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fakes.h"

#include <filesystem>
#include <latch>

namespace offload::test {
namespace {

size_t countThreads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"),
                       {});
}

struct CallbackTest : FakeDeviceTest {
  /// Holds the queue behind a new user event, and makes an event after that.
  std::pair<std::shared_ptr<UserSignal>, GenericEventTy> makeHeldEvent() {
    std::shared_ptr<UserSignal> Gate = Services.Events.create();
    cantFail(Queue->waitEvent({.Outside = Gate}));
    return {Gate, cantFail(Queue->createEvent())};
  }
};

TEST_F(CallbackTest, PendingUserEventsNeedNoThreadsAndAreCancelledInTheEnd) {
  size_t Before = countThreads();
  std::atomic<int> Cancelled = 0;
  for (int I = 0; I < 200; ++I)
    Services.Callbacks.add(
        {.Outside = Services.Events.create()},
        [&](Error Outcome) { Cancelled += errorToBool(std::move(Outcome)); });
  EXPECT_LE(countThreads(), Before);
  Services.drain();
  EXPECT_EQ(Cancelled, 200);
}

TEST_F(CallbackTest, TheCallbacksOfAQueueComeInOrder) {
  std::vector<int> Order;
  auto [Gate, Event] = makeHeldEvent();
  for (int I = 0; I < 3; ++I)
    Services.Callbacks.add(Event, [&, I](Error Outcome) {
      EXPECT_SUCCESS(std::move(Outcome));
      Order.push_back(I);
    });
  Gate->complete();
  EXPECT_TRUE(Services.Callbacks.finish());
  EXPECT_THAT(Order, ElementsAre(0, 1, 2));
}

TEST_F(CallbackTest,
       CallbacksInReverseOrderShareThreadsAndWaitForNoLaterEvent) {
  std::vector<std::pair<std::shared_ptr<UserSignal>, GenericEventTy>> Steps(
      200);
  for (auto &Step : Steps)
    Step = makeHeldEvent();
  size_t Before = countThreads();
  // Each event needs the callback of the one before it.
  std::atomic<size_t> Calls = 0;
  for (size_t I = Steps.size(); I-- > 0;)
    Services.Callbacks.add(Steps[I].second, [&, I](Error Outcome) {
      EXPECT_SUCCESS(std::move(Outcome));
      EXPECT_EQ(Calls++, I);
      if (I + 1 < Steps.size())
        Steps[I + 1].first->complete();
    });
  EXPECT_LE(countThreads(), Before + 3);
  Steps[0].first->complete();
  Services.Callbacks.finish();
  EXPECT_EQ(Calls, Steps.size());
}

TEST(JobRunnerTest, AJobThatBlocksHoldsNoOtherUp) {
  JobRunner Runner;
  EXPECT_FALSE(Runner.finish());
  std::latch AllRunning(5);
  for (int I = 0; I < 5; ++I)
    Runner.post(
        [&] { Runner.runBlocking([&] { AllRunning.arrive_and_wait(); }); });
  EXPECT_TRUE(Runner.finish());
}

TEST(WeakListTest, OnlyLiveObjectsAreVisited) {
  WeakList<int> List;
  std::vector<std::shared_ptr<int>> Kept;
  for (int I = 0; I < 100; ++I) {
    auto Object = std::make_shared<int>(I);
    List.add(Object);
    if (I % 40 == 0)
      Kept.push_back(Object);
  }
  std::vector<int> Seen;
  List.forEach([&](int Value) { Seen.push_back(Value); });
  EXPECT_THAT(Seen, ElementsAre(0, 40, 80));
}

} // namespace
} // namespace offload::test
