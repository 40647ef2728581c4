//===- HabitTest.cpp - Rules that come from Intel's driver's habits -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rules.h"

#include <thread>

using namespace testing;
using namespace zep::test;

TEST(RuleTest, M14AStagedSourceIsReadDuringTheCall) {
  Buffer<int> Data(4), Result(1);
  Events Earlier(1);
  int Middle[4] = {};
  List Work;
  ASSERT_ZE(Work.copy(Middle, Data.get(), 16, {.Signal = Earlier[0]}));
  EXPECT_QUIET(Work.copy(Result.get(), &Middle[2], 4, {.Wait = Earlier[0]}));
  EXPECT_WARNS("M14", Copy, Work.copy(Result.get(), &Middle[2], 4));
  ASSERT_ZE(Work.wait());
  EXPECT_QUIET(Work.copy(Result.get(), &Middle[2], 4));
  EXPECT_ZE(Work.wait());
}

TEST(RuleTest, L7AWaitHasTheListToItself) {
  Buffer<int> Data(1, Memory::Host);
  Events Gate(1);
  List Work;
  // Strict mode runs this only for a wait, so it shows that one has begun.
  ASSERT_ZE(Work.fill(Data.get(), 1));
  ASSERT_ZE(Work.barrier({.Wait = Gate[0]}));
  std::jthread Waiter([&] { EXPECT_ZE(Work.wait()); });
  while (!std::atomic_ref<int>(*Data.get()).load())
    std::this_thread::yield();
  EXPECT_BREAKS("L7", Fill, Work.fill(Data.get(), 1));
  EXPECT_BREAKS("L7", "zeCommandListHostSynchronize", Work.wait(0));
  EXPECT_ZE(zeEventHostSignal(Gate[0]));
}

TEST(RuleTest, L8SomeCopiesWaitForTheListDuringTheCall) {
  inNewProcess({{Profile, "b580"}}, [] {
    constexpr size_t Count = 32 << 10;
    Buffer<int> Data(Count), Pinned(Count, Memory::Host), Ran(1, Memory::Host);
    std::vector<int> Plain(Count);
    Events Passed(1);
    ASSERT_ZE(zeEventHostSignal(Passed[0]));
    List Work;
    auto Waits = [&](void *To, const void *From, size_t Size, Edges On = {}) {
      *Ran.get() = 0;
      EXPECT_ZE(Work.fill(Ran.get(), 1));
      EXPECT_ZE(Work.copy(To, From, Size, On));
      bool HasRun = *Ran.get();
      EXPECT_ZE(Work.wait());
      return HasRun;
    };
    EXPECT_TRUE(Waits(Plain.data(), Data.get(), Data.bytes()));
    EXPECT_TRUE(Waits(Data.get(), Plain.data(), Data.bytes()));
    EXPECT_TRUE(Waits(Data.get(), Pinned.get(), 4));
    EXPECT_TRUE(Waits(Pinned.get(), Data.get(), 4));
    EXPECT_FALSE(Waits(Data.get(), Pinned.get(), Data.bytes()));
    EXPECT_FALSE(Waits(Pinned.get(), Data.get(), 4, {.Wait = Passed[0]}));
  });
}

TEST(RuleTest, E8AnUnseenEventPointsToItsList) {
  Events Done(3);
  {
    List Work;
    for (int I = 0; I < 3; ++I)
      ASSERT_ZE(Work.barrier({.Signal = Done[I]}));
    ASSERT_ZE(Work.wait());
    ASSERT_ZE(zeEventQueryStatus(Done[0]));
  }
  EXPECT_QUIET(zeEventHostReset(Done[0]));
  EXPECT_WARNS("E8", "zeEventHostReset", zeEventHostReset(Done[1]));
  EXPECT_WARNS("E8", "zeEventQueryStatus", zeEventQueryStatus(Done[2]));
}

TEST(RuleTest, K12PrintfTakesOnlyLiteralStrings) {
  Buffer<char> Text({'a', 0});
  internal::CaptureStdout();
  Kernel(rulesModule(), "print_literal").launch({}, Text);
  EXPECT_EQ(internal::GetCapturedStdout(), "% 7 seven a");
  Kernel FromMemory(rulesModule(), "print_memory");
  FromMemory.setArguments(Text);
  EXPECT_BREAKS("K12", Launch, FromMemory.run({}));
}

TEST(RuleTest, D9WaitsBehindADeadEngineDoNotEnd) {
  inNewProcess({{Profile, "b580"}}, [] {
    constexpr ze_result_t Gone = ZE_RESULT_ERROR_DEVICE_LOST;
    Buffer<int> From(1), To(1);
    Events Done(1);
    Kernel Trap(rulesModule(), "trap");
    ASSERT_ZE(zeKernelSetGroupSize(Trap.get(), 1, 1, 1));
    List Work({.Flags = ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT});
    ASSERT_ZE(Work.launch(Trap, {.Signal = Done[0]}));
    ASSERT_ZE(Work.copy(To.get(), From.get(), 4));
    EXPECT_EQ(zeEventHostSynchronize(Done[0], Forever), Gone);
    EXPECT_EQ(zeEventQueryStatus(Done[0]), ZE_RESULT_NOT_READY);
    EXPECT_EQ(Work.wait(Millisecond), ZE_RESULT_NOT_READY);
    EXPECT_EQ(zeDeviceGetStatus(session().Device), Gone);
    EXPECT_BREAKS("D9", "zeCommandListHostSynchronize", Work.wait());
    EXPECT_BREAKS("D9", "zeCommandListDestroy", zeCommandListDestroy(Work));
    // Nothing here can be destroyed any more.
    std::_Exit(Test::HasFailure());
  });
}
