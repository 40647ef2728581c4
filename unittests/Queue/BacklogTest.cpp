//===- BacklogTest.cpp - Playing deferred commands ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fakes.h"

namespace offload::test {
namespace {

struct BacklogTest : FakeStreamTest {
  static DeferredCommand
  make(const char *Name,
       DeferredCommand::KindTy Kind = DeferredCommand::Append) {
    return {[Name](StreamTy &On) { return On.fill(nullptr, Name, 0); }, Kind};
  }

  ClockTy Clock;
  QueueBacklog Backlog{Progress, Clock};
};

TEST_F(BacklogTest, CommandsPlayInOrderWithTheirCheckpoints) {
  ScopedLock Lock(mutex());
  Backlog.push(make("a"));
  Backlog.push(make("b"));
  Backlog.requestCheckpoint();
  Backlog.push(make("c", DeferredCommand::AppendWhenIdle));
  Backlog.push(make("d"));
  EXPECT_EQ(Backlog.findCheckpointRequest(4), 2U);
  EXPECT_EQ(Backlog.findCheckpointRequest(1), 1U);
  Backlog.playThrough(3);
  EXPECT_THAT(Stream.takeLog(),
              ElementsAre("a", "b", "signal", "await stream", "c"));
  EXPECT_EQ(Backlog.size(), 1U);
}

TEST_F(BacklogTest, AHostCommandIsLeftToTheWorkerAndRunsOnAnIdleStream) {
  ScopedLock Lock(mutex());
  Backlog.push(make("a"));
  Backlog.push({[&](StreamTy &) {
                  EXPECT_TRUE(isUnlocked());
                  EXPECT_EQ(Counters.getCompleted(), 1U);
                  return Error::success();
                },
                DeferredCommand::OnHost});
  Backlog.playThrough(2);
  EXPECT_EQ(Counters.getStarted(), 1U);
  Backlog.playNext();
  EXPECT_EQ(Counters.getCompleted(), 2U);
}

TEST_F(BacklogTest, OnlyAnAppendThatMayBlockDropsTheMutex) {
  std::vector<bool> Unlocked;
  Stream.OnAppend = [&] {
    Unlocked.push_back(isUnlocked());
    return Error::success();
  };
  ScopedLock Lock(mutex());
  Backlog.push(make("plain"));
  Backlog.push(make("blocking", DeferredCommand::BlockingAppend));
  Backlog.playThrough(2);
  Backlog.push(make("under back-pressure"));
  Backlog.playNext(/*AlwaysUnlock=*/true);
  Stream.setFull();
  Backlog.push(make("on a full stream"));
  Backlog.playNext();
  EXPECT_THAT(Unlocked, ElementsAre(false, true, true, true));
}

TEST_F(BacklogTest, AFailureSkipsLaterCommandsAndSparesEarlierOnes) {
  CommandTimesPool Pool;
  std::shared_ptr<CommandTimes> Times = Pool.acquire(Stream);
  ScopedLock Lock(mutex());
  Backlog.push(make("a"));
  Backlog.push(
      {[](StreamTy &) { return makeFault(); }, DeferredCommand::Append});
  Backlog.push({make("skipped").Run, DeferredCommand::Append, Times});
  Backlog.playThrough(3);
  EXPECT_THAT(Stream.takeLog(), testing::Not(testing::Contains("skipped")));
  EXPECT_EQ(Counters.getCompleted(), 3U);
  EXPECT_SUCCESS(Progress.statusOf(1));
  EXPECT_FAULT(Progress.statusOf(2));
  EXPECT_THAT(textOf(Times->read().takeError()),
              testing::HasSubstr("did not run"));
}

TEST_F(BacklogTest, TheWorkerPlaysWhatNobodyWaitsFor) {
  BacklogWorker Worker(Progress, Backlog);
  ScopedLock Lock(mutex());
  // The second round may find the worker parked.
  for (const char *Name : {"a", "b"}) {
    Worker.defer(make(Name));
    while (!Backlog.empty())
      Progress.Monitor.wait();
    EXPECT_THAT(Stream.takeLog(), ElementsAre(Name));
  }
}

TEST_F(BacklogTest, TheWorkerEmptiesTheBacklogBeforeItEnds) {
  {
    BacklogWorker Worker(Progress, Backlog);
    ScopedLock Lock(mutex());
    Worker.defer(make("a"));
    Worker.defer(make("b"));
  }
  EXPECT_THAT(Stream.takeLog(), ElementsAre("a", "b"));
}

} // namespace
} // namespace offload::test
