//===- QueueCallTest.cpp - Timers and hints in the driver -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

#include <numeric>
#include <thread>

namespace offload::test {
namespace {

using QueueCallTest = SpyTest;

TEST_F(QueueCallTest, TimingCostsNoCallUntilItIsTurnedOn) {
  int Calls = 0;
  COUNT(zeDeviceGetGlobalTimestamps, Calls);
  COUNT(zeEventQueryKernelTimestamp, Calls);
  SPY(zeEventPoolCreate) = [&](auto Context, auto *Desc, auto... Rest) {
    Calls += bool(Desc->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
    return REAL(zeEventPoolCreate)(Context, Desc, Rest...);
  };
  start();
  ASSERT_OK(launch(getKernel("add"), AddArguments{upload(Ints{1}), 2}));
  ASSERT_OK(olSyncEvent(makeEvent(Queue)));
  EXPECT_EQ(Calls, 0);
  ASSERT_OK(olxSetQueueTiming(Queue, true));
  EXPECT_GT(Calls, 0);
  stop();
}

TEST_F(QueueCallTest, ABoxIsNotCopiedRowByRow) {
  int Commands = 0;
  COUNT(zeCommandListAppendMemoryCopy, Commands);
  COUNT(zeCommandListAppendMemoryCopyRegion, Commands);
  set("ZE_PORTABLE_PROFILE", "dual");
  start();
  Ints Numbers(2000);
  std::iota(Numbers.begin(), Numbers.end(), 0);
  int *Source = upload(Numbers);
  struct Box {
    size_t Rows, Slices;
    int Commands;
  };
  for (ol_device_handle_t Other : listDevices())
    for (auto [Rows, Slices, Wanted] :
         {Box{1, 100, 1}, Box{2, 100, 2}, Box{100, 2, 2}}) {
      Session There;
      There.enter(Other);
      Ints Copied(Numbers.size());
      int *Target = There.upload(Copied);
      // No slice is a whole number of rows from the next.
      size_t Row = 3 * sizeof(int), Slice = Rows * Row + sizeof(int);
      olx_rect_t From{sizeof(From), Source, Device, Row, Slice};
      olx_rect_t To{sizeof(To), Target, Other, Row, Slice};
      Commands = 0;
      ASSERT_OK(
          olxMemcpyRect(nullptr, &To, &From, 2 * sizeof(int), Rows, Slices));
      // Between two devices, the box may pass through the host.
      EXPECT_LE(Commands, Other == Device ? Wanted : 2 * Wanted);
      for (size_t I = 0; I < Rows * Slices * 2; ++I) {
        size_t At = I / 2 / Rows * (Rows * 3 + 1) + I / 2 % Rows * 3 + I % 2;
        Copied[At] = Numbers[At];
      }
      EXPECT_EQ(There.download(Target, Copied.size()), Copied);
      There.leave();
    }
  stop();
}

TEST_F(QueueCallTest, TimesSurviveWholeTurnsOfTheCounters) {
  constexpr uint64_t Bits = 24, Tick = 80, Turn = Tick << Bits,
                     Slack = Turn / 4;
  SPY(zeDeviceGetProperties) = [](auto Handle, ze_device_properties_t *Out) {
    ze_result_t Result = REAL(zeDeviceGetProperties)(Handle, Out);
    Out->timestampValidBits = Out->kernelTimestampValidBits = Bits;
    return Result;
  };
  start();
  ASSERT_EQ(getProperties(Device).TimerResolution, Tick);
  int *Flag = upload(Ints{1}, OL_ALLOC_TYPE_HOST);
  ol_symbol_handle_t Kernel = getKernel("awaitFlag");
  testing::internal::CaptureStderr();
  ASSERT_OK(olxSetQueueTiming(Queue, true));
  uint64_t OnDevice[4], OnHost[4];
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[0], &OnHost[0]));
  ASSERT_OK(launch(Kernel, Flag));
  ol_event_handle_t Short = makeEvent(Queue);
  ASSERT_OK(olSyncQueue(Queue));

  // One command's stamp grows old unread, while another takes that long.
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[1], &OnHost[1]));
  *Flag = 0;
  ASSERT_OK(launch(Kernel, Flag));
  ol_event_handle_t Long = makeEvent(Queue);
  std::this_thread::sleep_for(std::chrono::nanoseconds(Turn / 2 * 3));
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[2], &OnHost[2]));
  std::atomic_ref<int>{*Flag}.store(1);
  ASSERT_OK(olSyncQueue(Queue));
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[3], &OnHost[3]));

  auto IsBetween = [](uint64_t Time, uint64_t First, uint64_t Last) {
    return Time + Slack > First && Time < Last + Slack;
  };
  uint64_t Passed = OnHost[3] - OnHost[0];
  EXPECT_PRED3(IsBetween, OnDevice[3] - OnDevice[0], Passed, Passed);
  olx_event_times_t Times{sizeof(Times)};
  ASSERT_OK(olxGetEventTimes(Short, &Times));
  EXPECT_PRED3(IsBetween, Times.End, OnDevice[0], OnDevice[1]);
  ASSERT_OK(olxGetEventTimes(Long, &Times));
  EXPECT_PRED3(IsBetween, Times.End, OnDevice[2], OnDevice[3]);
  // A start that is a turn late would lie beyond this.
  EXPECT_PRED3(IsBetween, Times.Start, OnDevice[1], OnDevice[1] + Turn / 2);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("assumes that it ran"),
            std::string::npos);
}

TEST_F(QueueCallTest, TimesThatAStoppedProcessHasMissedAreAnError) {
  constexpr uint64_t Bits = 22, Turn = 80 << Bits;
  SPY(zeDeviceGetProperties) = [](auto Handle, ze_device_properties_t *Out) {
    ze_result_t Result = REAL(zeDeviceGetProperties)(Handle, Out);
    Out->kernelTimestampValidBits = Bits;
    return Result;
  };
  static std::atomic<bool> Stops = false;
  SPY(zeEventQueryKernelTimestamp) = [&](auto Event, auto *Out) {
    if (Stops.exchange(false))
      std::this_thread::sleep_for(std::chrono::nanoseconds(Turn));
    return REAL(zeEventQueryKernelTimestamp)(Event, Out);
  };
  start();
  int *Data = upload(Ints{0});
  ASSERT_OK(olxSetQueueTiming(Queue, true));
  Stops = true;
  ASSERT_OK(launch(getKernel("add"), AddArguments{Data, 1}));
  ol_event_handle_t Done = makeEvent(Queue);
  ASSERT_OK(olSyncQueue(Queue));
  olx_event_times_t Times{sizeof(Times)};
  EXPECT_FAILS(olxGetEventTimes(Done, &Times), BACKEND_FAILURE, "was stopped");
}

TEST_F(QueueCallTest, ADriverWithoutTimerOrOffsetsSaysSo) {
  hide("zeDeviceGetGlobalTimestamps");
  hide("zeKernelSetGlobalOffsetExp");
  start();
  EXPECT_FALSE(has(Device, OLX_FEATURE_TIMING));
  EXPECT_FALSE(has(Device, OLX_FEATURE_GLOBAL_OFFSET));
  EXPECT_FAILS(olxSetQueueTiming(Queue, true), UNSUPPORTED, "timer");
  EXPECT_OK(olxSetQueueTiming(Queue, false));
}

TEST_F(QueueCallTest, ATimerThatCannotBeReadDoesNotCostTheDevice) {
  SPY(zeDeviceGetGlobalTimestamps) = [](auto...) {
    return ZE_RESULT_ERROR_DEVICE_LOST;
  };
  start();
  EXPECT_FAILS(olxSetQueueTiming(Queue, true), UNSUPPORTED, "timer");
  EXPECT_EQ(read(upload(Ints{3})), 3);
}

TEST_F(QueueCallTest, OnlyHintsAboutManagedMemoryReachTheDriver) {
  int Prefetches = 0;
  std::vector<ze_memory_advice_t> Advised;
  COUNT(zeCommandListAppendMemoryPrefetch, Prefetches);
  SPY(zeCommandListAppendMemAdvise) = [&](auto List, auto On, auto Ptr,
                                          auto Size, auto Advice) {
    Advised.push_back(Advice);
    return REAL(zeCommandListAppendMemAdvise)(List, On, Ptr, Size, Advice);
  };
  start();
  for (auto Kind : {OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED}) {
    void *Ptr = allocateBytes(64, Kind);
    ASSERT_OK(olxMemPrefetch(Queue, Ptr, 64));
    ASSERT_OK(olxMemAdvise(Queue, Ptr, 64, OLX_ADVICE_SET_PREFERRED_LOCATION));
  }
  stop();
  EXPECT_EQ(Prefetches, 1);
  EXPECT_THAT(Advised,
              testing::ElementsAre(ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION));
}

TEST_F(QueueCallTest, AListIsNotDestroyedOnAWaitThatFailed) {
  bool Refuse = false, Covered = false;
  SPY(zeCommandListHostSynchronize) = [&](auto... Args) {
    Covered = !std::exchange(Refuse, false);
    return Covered ? REAL(zeCommandListHostSynchronize)(Args...)
                   : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  };
  start();
  ol_queue_handle_t Shared = nullptr;
  void *List = nullptr;
  ASSERT_OK(olCreateQueue(Device, &Shared));
  ASSERT_OK(olxGetNativeQueue(Shared, &List));
  Refuse = true;
  ASSERT_OK(olDestroyQueue(Shared));
  EXPECT_TRUE(Covered);
  stop();
}

TEST_F(QueueCallTest, ShuttingDownEndsWaitsForUserEventsAndCallsBack) {
  start();
  ol_event_handle_t User = nullptr, Behind = nullptr;
  ol_queue_handle_t Waiting = nullptr;
  ASSERT_OK(olxCreateUserEvent(&User));
  ASSERT_OK(olCreateQueue(Device, &Waiting));
  ASSERT_OK(olxEnqueueBarrier(Waiting, &User, 1, &Behind));
  ol_errc_t Told = OL_ERRC_SUCCESS;
  ASSERT_OK(olxSetEventCallback(
      Behind,
      [](ol_result_t Status, void *Code) {
        *static_cast<ol_errc_t *>(Code) = Status->Code;
      },
      &Told));
  stop();
  EXPECT_EQ(Told, OL_ERRC_INVALID_EVENT);
}

} // namespace
} // namespace offload::test
