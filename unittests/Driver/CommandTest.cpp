//===- CommandTest.cpp - Lists, queues and events -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Helpers.h"

#include <numeric>
#include <thread>

using namespace testing;
using namespace zep::test;

TEST(ListTest, InOrderListKeepsProgramOrder) {
  Buffer<int> Data(1);
  SingleItem Add("add", Data, 5);
  std::vector<int> Seen(2);
  List Work;
  ASSERT_ZE(Work.fill(Data.get(), 1));
  ASSERT_ZE(Work.launch(Add));
  ASSERT_ZE(Work.copy(&Seen[0], Data.get(), 4));
  ASSERT_ZE(Work.launch(Add));
  ASSERT_ZE(Work.copy(&Seen[1], Data.get(), 4));
  ASSERT_ZE(Work.wait());
  EXPECT_THAT(Seen, ElementsAre(6, 11));
}

TEST(ListTest, SynchronousListWaitsInEachCall) {
  Buffer<int> Data(1, Memory::Host);
  List Work({.Mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS});
  ASSERT_ZE(Work.fill(Data.get(), 9));
  EXPECT_EQ(*Data.get(), 9);
}

TEST(ListTest, FillsWithTheLongestPattern) {
  std::array<uint8_t, 128> Pattern{};
  std::iota(Pattern.begin(), Pattern.end(), 1);
  Buffer<uint8_t> Data(512);
  List Work;
  ASSERT_ZE(Work.fill(Data.get() + 128, Pattern, 256));
  ASSERT_ZE(Work.wait());
  std::vector<uint8_t> Expected(512);
  std::ranges::copy(Pattern, &Expected[128]);
  std::ranges::copy(Pattern, &Expected[256]);
  EXPECT_EQ(Data.read(), Expected);
}

TEST(ListTest, CopiesABox) {
  std::vector<uint8_t> Source(4 * 4 * 4);
  std::iota(Source.begin(), Source.end(), 0);
  Buffer<uint8_t> Data(3 * 2 * 2);
  ze_copy_region_t From{1, 2, 1, 2, 2, 2}, To{1, 0, 0, 2, 2, 2};
  ASSERT_ZE(zeCommandListAppendMemoryCopyRegion(session().List, Data.get(), &To,
                                                3, 6, Source.data(), &From, 4,
                                                16, nullptr, 0, nullptr));
  ASSERT_ZE(session().finish());
  EXPECT_THAT(Data.read(),
              ElementsAre(0, 25, 26, 0, 29, 30, 0, 41, 42, 0, 45, 46));
}

TEST(ListTest, RegionsMayInterleaveButNotOverlap) {
  Buffer<uint8_t> Data({1, 2, 3, 4, 5, 6, 7, 8});
  auto CopyTo = [&](uint32_t X) {
    ze_copy_region_t From{0, 0, 0, 2, 2, 0}, To{X, 0, 0, 2, 2, 0};
    return zeCommandListAppendMemoryCopyRegion(session().List, Data.get(), &To,
                                               4, 0, Data.get(), &From, 4, 0,
                                               nullptr, 0, nullptr);
  };
  EXPECT_EQ(CopyTo(1), ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  EXPECT_EQ(List().copy(Data.get() + 3, Data.get(), 4),
            ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  ASSERT_ZE(CopyTo(2));
  ASSERT_ZE(session().finish());
  EXPECT_THAT(Data.read(), ElementsAre(1, 2, 1, 2, 5, 6, 5, 6));
}

TEST(ListTest, EmptyCommandsStillSignal) {
  Buffer<int> Data(2);
  Events Done(2);
  List Work;
  ASSERT_ZE(Work.copy(Data.get(), Data.get() + 1, 0, {.Signal = Done[0]}));
  ASSERT_ZE(Work.fill(Data.get(), 1, 0, {.Signal = Done[1]}));
  EXPECT_ZE(zeEventHostSynchronize(Done[0], Forever));
  EXPECT_ZE(zeEventHostSynchronize(Done[1], Forever));
  EXPECT_THAT(Data.read(), Each(0));
}

TEST(ListTest, ThreadsWorkOnTheirOwnLists) {
  session();
  std::array<std::jthread, 8> Threads;
  for (int Thread = 0; Thread < 8; ++Thread)
    Threads[Thread] = std::jthread([Thread] {
      void *Data = nullptr;
      ASSERT_ZE(allocateOnDevice(4096, Data));
      List Work;
      for (int Value = Thread * 200; Value < Thread * 200 + 200; ++Value) {
        int Seen = -1;
        ASSERT_ZE(Work.fill(Data, Value, 4096));
        ASSERT_ZE(Work.copy(&Seen, Data, 4));
        ASSERT_ZE(Work.wait());
        ASSERT_EQ(Seen, Value);
      }
      EXPECT_ZE(zeMemFree(session().Context, Data));
    });
}

TEST(EventTest, HostSignalsAndResets) {
  Events Flag(1);
  EXPECT_EQ(zeEventQueryStatus(Flag[0]), ZE_RESULT_NOT_READY);
  EXPECT_EQ(zeEventHostSynchronize(Flag[0], Millisecond), ZE_RESULT_NOT_READY);
  ASSERT_ZE(zeEventHostSignal(Flag[0]));
  EXPECT_ZE(zeEventHostSynchronize(Flag[0], Forever - 1));
  ASSERT_ZE(zeEventHostReset(Flag[0]));
  EXPECT_EQ(zeEventQueryStatus(Flag[0]), ZE_RESULT_NOT_READY);
}

TEST(EventTest, HostGateHoldsCommandsWithTheirArguments) {
  Buffer<int> Data(1, Memory::Host);
  Events Gate(1);
  SingleItem Add("add", Data, 1);
  List Work;
  ASSERT_ZE(Work.fill(Data.get(), 100, 4, {.Wait = Gate[0]}));
  ASSERT_ZE(Work.launch(Add));
  Add.setArgument(1, 20);
  ASSERT_ZE(Work.launch(Add));
  Add.setArgument(1, 9000);
  EXPECT_EQ(Work.wait(0), ZE_RESULT_NOT_READY);
  EXPECT_EQ(Work.wait(Millisecond), ZE_RESULT_NOT_READY);
  EXPECT_EQ(*Data.get(), 0);
  ASSERT_ZE(zeEventHostSignal(Gate[0]));
  ASSERT_ZE(Work.wait());
  EXPECT_EQ(*Data.get(), 121);
}

TEST(EventTest, WaitMayBeAppendedBeforeItsSignal) {
  Buffer<int> Data(1);
  Events Filled(1);
  int Seen = 0;
  List Reader, Writer;
  ASSERT_ZE(Reader.copy(&Seen, Data.get(), 4, {.Wait = Filled[0]}));
  ASSERT_ZE(Writer.fill(Data.get(), 8, 4, {.Signal = Filled[0]}));
  ASSERT_ZE(Reader.wait());
  EXPECT_EQ(Seen, 8);
}

TEST(EventTest, ListsTakeTurns) {
  constexpr int Turns = 200;
  Buffer<int> Data(Turns + 1, Memory::Host);
  Events Turn(Turns + 1);
  std::array<List, 2> Sides;
  for (int Side : {1, 0})
    for (int I = Side; I < Turns; I += 2)
      ASSERT_ZE(Sides[Side].copy(Data.get() + I + 1, Data.get() + I, 4,
                                 {Turn[I], Turn[I + 1]}));
  *Data.get() = 3;
  ASSERT_ZE(zeEventHostSignal(Turn[0]));
  ASSERT_ZE(zeEventHostSynchronize(Turn[Turns], Forever));
  EXPECT_THAT(Data.read(), Each(3));
}

TEST(EventTest, AnotherThreadRunsAHostFunctionInOrder) {
  Buffer<int> Data(2, Memory::Host);
  Events Step(2);
  List Work;
  std::jthread Function([&] {
    EXPECT_ZE(zeEventHostSynchronize(Step[0], Forever));
    *Data.get() *= 2;
    EXPECT_ZE(zeEventHostSignal(Step[1]));
  });
  ASSERT_ZE(Work.fill(Data.get(), 21, 4, {.Signal = Step[0]}));
  ASSERT_ZE(Work.copy(Data.get() + 1, Data.get(), 4, {.Wait = Step[1]}));
  ASSERT_ZE(Work.wait());
  EXPECT_EQ(Data.get()[1], 42);
}

TEST(ListTest, HostFunctionsHoldUpTheirList) {
  Buffer<int> Data(1, Memory::Host);
  SingleItem Add("add", Data, 1);
  std::function<void()> Double = [&] { *Data.get() *= 2; };
  List Work;
  for (int I = 0; I < 10; ++I) {
    ASSERT_ZE(Work.launch(Add));
    ASSERT_ZE(Work.call(Double));
  }
  ASSERT_ZE(Work.wait());
  EXPECT_EQ(*Data.get(), 2046);
}

TEST(EventTest, AWaitForACounterMeansItsLatestSignal) {
  ze_event_pool_counter_based_exp_desc_t Counting{
      ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC};
  LoneEvent Counter(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, ZE_EVENT_SCOPE_FLAG_HOST,
                    &Counting);
  Buffer<int> Data(2, Memory::Host);
  Events Gate(1);
  List Writer, Reader;
  for (int Value = 1; Value < 5; ++Value) {
    ASSERT_ZE(Writer.fill(Data.get(), Value, 4, {.Signal = Counter}));
    ASSERT_ZE(Reader.copy(Data.get() + 1, Data.get(), 4, {.Wait = Counter}));
    ASSERT_ZE(Writer.barrier({Gate[0], Counter}));
    ASSERT_ZE(Reader.wait());
    EXPECT_EQ(Data.get()[1], Value);
    EXPECT_EQ(zeEventQueryStatus(Counter), ZE_RESULT_NOT_READY);
    ASSERT_ZE(zeEventHostSignal(Gate[0]));
    ASSERT_ZE(zeEventHostSynchronize(Counter, Forever));
    ASSERT_ZE(zeEventHostReset(Gate[0]));
  }
}

TEST(EventTest, PollingAloneMakesProgress) {
  Buffer<int> Data(1, Memory::Host);
  Events Done(1);
  List Work;
  ASSERT_ZE(Work.fill(Data.get(), 1, 4, {.Signal = Done[0]}));
  while (zeEventQueryStatus(Done[0]) == ZE_RESULT_NOT_READY)
    std::this_thread::yield();
  EXPECT_EQ(*Data.get(), 1);
  ASSERT_ZE(Work.fill(Data.get(), 2));
  while (Work.wait(0) == ZE_RESULT_NOT_READY)
    std::this_thread::yield();
  EXPECT_EQ(*Data.get(), 2);
}

TEST(EventTest, ChainOrdersAListThatIsNotInOrder) {
  constexpr int Links = 100'000;
  Buffer<int> Data(1, Memory::Host);
  Events Link(Links);
  List Work({.InOrder = false});
  ASSERT_ZE(Work.fill(Data.get(), 1, 4, {.Signal = Link[0]}));
  for (int I = 1; I < Links - 1; ++I)
    ASSERT_ZE(Work.barrier({Link[I - 1], Link[I]}));
  ASSERT_ZE(Work.fill(Data.get(), 2, 4, {Link[Links - 2], Link[Links - 1]}));
  ASSERT_ZE(zeEventHostSynchronize(Link[Links - 1], Forever));
  EXPECT_EQ(*Data.get(), 2);
}

TEST(EventTest, TimestampsEncloseTheKernel) {
  Buffer<int> Data(1);
  Buffer<ze_kernel_timestamp_result_t> Written(1);
  Buffer<uint64_t> Clock(1);
  Events Timed(1, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP), Plain(1);
  SingleItem Churn("churn", Data, 100'000);
  ze_kernel_timestamp_result_t Times{};
  EXPECT_EQ(zeEventQueryKernelTimestamp(Timed[0], &Times), ZE_RESULT_NOT_READY);
  EXPECT_EQ(zeEventQueryKernelTimestamp(Plain[0], &Times),
            ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  uint64_t Host = 0, Before = 0;
  ASSERT_ZE(zeDeviceGetGlobalTimestamps(session().Device, &Host, &Before));
  List Work;
  ASSERT_ZE(Work.launch(Churn, {.Signal = Timed[0]}));
  ASSERT_ZE(zeCommandListAppendQueryKernelTimestamps(
      Work, 1, &Timed[0], Written.get(), nullptr, nullptr, 0, nullptr));
  ASSERT_ZE(zeCommandListAppendWriteGlobalTimestamp(Work, Clock.get(), nullptr,
                                                    0, nullptr));
  ASSERT_ZE(Work.wait());
  ASSERT_ZE(zeEventQueryKernelTimestamp(Timed[0], &Times));
  const ze_device_properties_t &Facts = session().Properties;
  uint64_t Inner = lowBits(Times.global.kernelEnd - Times.global.kernelStart,
                           Facts.kernelTimestampValidBits);
  EXPECT_GT(Inner, 0U);
  EXPECT_LE(Inner, lowBits(Clock.read()[0] - Before, Facts.timestampValidBits));
  EXPECT_EQ(Written.read()[0].global.kernelEnd, Times.global.kernelEnd);
}

TEST(EventTest, BlockingFreeWaitsForHeldCommands) {
  Buffer<int> Seen(1, Memory::Host);
  void *Used = nullptr, *Unused = nullptr;
  ASSERT_ZE(allocateOnDevice(4, Used));
  ASSERT_ZE(allocateOnDevice(4, Unused));
  Events Gate(1);
  List Work;
  ASSERT_ZE(Work.fill(Used, 6, 4, {.Wait = Gate[0]}));
  ASSERT_ZE(Work.copy(Seen.get(), Used, 4));
  ze_memory_free_ext_desc_t Blocking{
      ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, nullptr,
      ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE};
  EXPECT_ZE(zeMemFreeExt(session().Context, &Blocking, Unused));
  std::jthread Opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_ZE(zeEventHostSignal(Gate[0]));
  });
  EXPECT_ZE(zeMemFreeExt(session().Context, &Blocking, Used));
  EXPECT_EQ(*Seen.get(), 6);
}

TEST(QueueTest, RegularListRunsAgainWithItsEvents) {
  Buffer<int> Data(1);
  Events Added(1);
  SingleItem Add("add", Data, 1);
  int Seen = 0;
  Queue Engine;
  List Work({.Immediate = false, .InOrder = false});
  ASSERT_ZE(Work.launch(Add, {.Signal = Added[0]}));
  ASSERT_ZE(Work.copy(&Seen, Data.get(), 4, {.Wait = Added[0]}));
  ASSERT_ZE(Work.barrier());
  ASSERT_ZE(zeCommandListAppendEventReset(Work, Added[0]));
  ASSERT_ZE(zeCommandListClose(Work));
  EXPECT_EQ(zeFenceQueryStatus(Engine.Fence), ZE_RESULT_NOT_READY);
  ASSERT_ZE(Engine.execute(Work));
  ASSERT_ZE(Engine.wait());
  EXPECT_EQ(Seen, 1);
  EXPECT_EQ(zeEventQueryStatus(Added[0]), ZE_RESULT_NOT_READY);

  ASSERT_ZE(zeFenceReset(Engine.Fence));
  EXPECT_EQ(zeFenceQueryStatus(Engine.Fence), ZE_RESULT_NOT_READY);
  ze_command_list_handle_t Twice[] = {Work, Work};
  ASSERT_ZE(
      zeCommandQueueExecuteCommandLists(Engine.Handle, 2, Twice, nullptr));
  ASSERT_ZE(zeCommandQueueSynchronize(Engine.Handle, Forever));
  EXPECT_EQ(Seen, 3);
}

TEST(QueueTest, ImmediateListReplaysARegularOne) {
  Buffer<int> Data(1), Copied(4);
  Buffer<int> Pinned(1, Memory::Host);
  Events Edge(2);
  int Seen = 0;
  SingleItem Add("add", Data, 1);
  List Recorded({.Immediate = false}), Immediate;
  // A back end may batch those before the copy to Seen, and those after it.
  ASSERT_ZE(Recorded.fill(Copied.get(), 7, 8));
  ASSERT_ZE(Recorded.launch(Add));
  Add.setArguments(Data, 10);
  ASSERT_ZE(Recorded.launch(Add));
  ASSERT_ZE(Recorded.copy(Copied.get() + 1, Data.get(), 4));
  ASSERT_ZE(Recorded.copy(&Seen, Data.get(), 4));
  ASSERT_ZE(Recorded.fill(Copied.get() + 2, uint8_t(0xff), 4));
  ASSERT_ZE(Recorded.barrier());
  ASSERT_ZE(Recorded.copy(Pinned.get(), Data.get(), 4));
  auto Replay = [&](ze_command_list_handle_t On, Edges With = {}) {
    return zeCommandListImmediateAppendCommandListsExp(
        On, 1, &Recorded.Handle, With.Signal, !!With.Wait, &With.Wait);
  };
  EXPECT_EQ(Replay(Immediate), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  ASSERT_ZE(zeCommandListClose(Recorded));
  EXPECT_EQ(Replay(Recorded), ZE_RESULT_ERROR_INVALID_ARGUMENT);

  for (int Run = 0; Run < 3; ++Run) {
    ASSERT_ZE(Immediate.fill(Data.get(), Run * 100));
    ASSERT_ZE(Replay(Immediate));
    ASSERT_ZE(Immediate.copy(Copied.get() + 3, Data.get(), 4));
    ASSERT_ZE(Immediate.wait());
    int Sum = Run * 100 + 11;
    EXPECT_THAT(Copied.read(), ElementsAre(7, Sum, -1, Sum));
    EXPECT_EQ(Seen, Sum);
    EXPECT_EQ(*Pinned.get(), Sum);
  }

  ASSERT_ZE(Replay(Immediate, {.Wait = Edge[0], .Signal = Edge[1]}));
  EXPECT_EQ(zeEventHostSynchronize(Edge[1], Millisecond), ZE_RESULT_NOT_READY);
  EXPECT_EQ(Seen, 211);
  ASSERT_ZE(zeEventHostSignal(Edge[0]));
  ASSERT_ZE(zeEventHostSynchronize(Edge[1], Forever));
  EXPECT_EQ(*Pinned.get(), 222);

  // Nothing of the earlier recording survives a reset.
  ASSERT_ZE(zeCommandListReset(Recorded));
  ASSERT_ZE(Recorded.launch(Add));
  ASSERT_ZE(zeCommandListClose(Recorded));
  ASSERT_ZE(Replay(Immediate));
  ASSERT_ZE(Immediate.wait());
  EXPECT_THAT(Data.read(), ElementsAre(232));
}

TEST(QueueTest, RegularListHasStates) {
  Buffer<int> Data(2);
  Queue Engine;
  List Work({.Immediate = false}), Immediate;
  ASSERT_ZE(Work.fill(Data.get(), 1));
  EXPECT_EQ(Engine.execute(Work), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(Engine.execute(Immediate),
            ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
  EXPECT_EQ(Work.wait(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  ASSERT_ZE(zeCommandListClose(Work));
  EXPECT_EQ(Work.barrier(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  ASSERT_ZE(zeCommandListReset(Work));
  ASSERT_ZE(Work.fill(Data.get() + 1, 2));
  ASSERT_ZE(zeCommandListClose(Work));
  ASSERT_ZE(Engine.execute(Work));
  ASSERT_ZE(Engine.wait());
  EXPECT_THAT(Data.read(), ElementsAre(0, 2));
}
