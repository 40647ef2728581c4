//===- ResourceTest.cpp - What commands keep alive, and their times -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fakes.h"

namespace offload::test {
namespace {

using RetainedTest = FakeDeviceTest;

TEST_F(RetainedTest, AnObjectLivesUntilItsLastCommandAndThenInTheBatch) {
  RetainedResources Retained;
  auto Object = std::make_shared<Resource>();
  std::weak_ptr<Resource> Watch = Object;
  Retained.keep(1, Object);
  Retained.keep(2, std::move(Object));
  EXPECT_EQ(Retained.size(), 1U);

  RetainedResources::Batch Finished;
  EXPECT_TRUE(Retained.takeFinished(1, Finished));
  EXPECT_TRUE(Finished.Entries.empty());
  EXPECT_TRUE(Retained.takeFinished(2, Finished));
  EXPECT_FALSE(Watch.expired());
  Finished.clear();
  EXPECT_TRUE(Watch.expired());
}

TEST_F(RetainedTest, ManyObjectsLeaveInSeveralBatches) {
  RetainedResources Retained;
  for (uint64_t Number = 1; Number <= 100; ++Number)
    Retained.keep(Number, std::make_shared<Resource>());
  RetainedResources::Batch Finished;
  EXPECT_FALSE(Retained.takeFinished(90, Finished));
  Finished.clear();
  EXPECT_TRUE(Retained.takeFinished(90, Finished));
  EXPECT_EQ(Retained.getNumber(0), 91U);
}

TEST_F(RetainedTest, AProgramStaysForItsLatestCommand) {
  RetainedResources Retained;
  auto Program = std::make_shared<FakeProgram>(Device);
  Retained.keepProgram(5, *Program);
  Retained.keepProgram(3, *Program);
  EXPECT_SUCCESS(releaseProgram(std::move(Program)));
  for (uint64_t Completed : {4, 5}) {
    EXPECT_EQ(Device.countUses(DeviceUse::Program), 1U);
    RetainedResources::Batch Finished;
    Retained.takeFinished(Completed, Finished);
  }
  EXPECT_EQ(Device.countUses(DeviceUse::Program), 0U);
}

TEST_F(RetainedTest, TheLastOwnerOfAProgramLearnsThatItsDestructorsFailed) {
  auto Program = std::make_shared<FakeProgram>(Device);
  Program->FailsToUnload = true;
  EXPECT_SUCCESS(releaseProgram(Program));
  EXPECT_FAULT(releaseProgram(std::move(Program)));
}

TEST(TimerTest, AnEventSpansTheReportedCommandsSinceTheLastEvent) {
  FakeStream Stream;
  CommandTimer Timer;
  Timer.add(Stream, /*IsReported=*/true);
  Timer.setOn(true);
  EXPECT_TRUE(Timer.lacksCommand());
  auto First = Timer.add(Stream, /*IsReported=*/true);
  auto Last = Timer.add(Stream, /*IsReported=*/true);
  Timer.add(Stream, /*IsReported=*/false);
  TimedRange Range = Timer.takeRange();
  EXPECT_EQ(Range.First, First);
  EXPECT_EQ(Range.Last, Last);
  EXPECT_TRUE(Timer.lacksCommand());
}

TEST(TimerTest, AFailedCommandHasNoTimes) {
  FakeStream Stream;
  ClockTy Clock;
  CommandTimer Timer;
  for (bool OnHost : {false, true}) {
    auto Times = Timer.add(Stream, /*IsReported=*/true);
    EXPECT_FAULT(runTimed(
        Clock, Stream, [](StreamTy &) { return makeFault(); }, OnHost, Times));
    EXPECT_THAT(textOf(Times->read().takeError()),
                testing::HasSubstr("did not run"));
  }
}

} // namespace
} // namespace offload::test
