//===- ProgressTest.cpp - Learning what has completed ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fakes.h"

namespace offload::test {
namespace {

using ProgressTest = FakeStreamTest;

TEST_F(ProgressTest, AWaitForTheLastCommandAsksTheStreamWithoutTheMutex) {
  Stream.OnWait = [&] {
    EXPECT_TRUE(isUnlocked());
    return Error::success();
  };
  ScopedLock Lock(mutex());
  start("a");
  Progress.advance(1, /*Block=*/false);
  EXPECT_EQ(Counters.getCompleted(), 0U);
  Progress.awaitStarted();
  Progress.settle();
  EXPECT_EQ(Counters.getCompleted(), 1U);
  EXPECT_THAT(Stream.takeLog(), ElementsAre("a", "await stream"));
}

TEST_F(ProgressTest, AWaitForAnEarlierCommandUsesItsCheckpoint) {
  ScopedLock Lock(mutex());
  start("a");
  EXPECT_SUCCESS(Progress.addCheckpoint());
  EXPECT_SUCCESS(Progress.addCheckpoint());
  start("b");
  Progress.advance(1, /*Block=*/true);
  EXPECT_EQ(Counters.getCompleted(), 1U);
  EXPECT_THAT(Stream.takeLog(),
              ElementsAre("a", "signal", "b", "await signal"));
}

TEST_F(ProgressTest, AContendedStreamIsWaitedForByASignalAndSettledOnce) {
  ScopedLock Lock(mutex());
  Progress.setContended(true);
  start("a");
  Progress.awaitStarted();
  Progress.settle();
  Progress.settle();
  EXPECT_THAT(Stream.takeLog(),
              ElementsAre("a", "signal", "await signal", "await stream"));
}

TEST_F(ProgressTest, AQueryLeavesABorrowedStreamAlone) {
  Stream.OnWait = [&] {
    Stream.finishAll();
    ScopedLock Lock(mutex());
    EXPECT_TRUE(Progress.isBorrowed());
    Progress.advance(1, /*Block=*/false);
    EXPECT_EQ(Counters.getCompleted(), 0U);
    return Error::success();
  };
  ScopedLock Lock(mutex());
  start("a");
  Progress.awaitStarted();
  EXPECT_FALSE(Progress.isBorrowed());
  EXPECT_THAT(Stream.takeLog(), ElementsAre("a", "await stream"));
}

TEST_F(ProgressTest, TheLastCheckpointOutlivesItsCommand) {
  ScopedLock Lock(mutex());
  for (const char *Name : {"a", "b", "c"}) {
    start(Name);
    EXPECT_SUCCESS(Progress.addCheckpoint());
  }
  Stream.finishAll();
  Progress.pollCheckpoints();
  EXPECT_EQ(Counters.getCompleted(), 3U);
  ASSERT_EQ(Progress.getCheckpoints().size(), 1U);
  EXPECT_EQ(Progress.getCheckpoints().find(1)->Number, 3U);
}

TEST_F(ProgressTest, AFailureDrainsTheStreamAndSparesCompletedCommands) {
  ScopedLock Lock(mutex());
  start("a");
  Progress.awaitStarted();
  start("b");
  Stream.takeLog();
  Progress.fail(makeFault());
  Progress.fail(makeError(OL_ERRC_UNKNOWN, "later"));
  EXPECT_THAT(Stream.takeLog(), ElementsAre("await stream"));
  EXPECT_TRUE(Counters.isStreamIdle());
  EXPECT_SUCCESS(Progress.statusOf(1));
  EXPECT_FAULT(Progress.statusOf(2));
}

TEST_F(ProgressTest, AHostWriteEndsWithItsCommand) {
  ScopedLock Lock(mutex());
  start("a");
  Counters.noteHostWrite();
  start("b");
  EXPECT_TRUE(Counters.mayWriteHost());
  Counters.complete(1);
  EXPECT_FALSE(Counters.mayWriteHost());
}

struct SharedProgressTest : FakeStreamTest {
  SharedProgressTest() : FakeStreamTest(/*Shared=*/true) {}
};

TEST_F(SharedProgressTest, AWaitAppendsNothing) {
  ScopedLock Lock(mutex());
  start("a");
  start("b");
  Progress.advance(1, /*Block=*/true);
  EXPECT_THAT(Stream.takeLog(), ElementsAre("a", "b", "await stream"));
}

} // namespace
} // namespace offload::test
