//===- QueueCallTest.cpp - Timers and hints in the driver -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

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

TEST_F(QueueCallTest, TimesSurviveWholeTurnsOfTheCounters) {
  constexpr uint64_t Bits = 24, Tick = 80, Turn = Tick << Bits,
                     Slack = Turn / 4;
  SPY(zeDeviceGetProperties) = [](auto Handle, ze_device_properties_t *Out) {
    ze_result_t Result = REAL(zeDeviceGetProperties)(Handle, Out);
    Out->timestampValidBits = Out->kernelTimestampValidBits = Bits;
    return Result;
  };
  start();
  olx_device_properties_t Facts{sizeof(Facts)};
  ASSERT_OK(olxGetDeviceProperties(Device, &Facts));
  ASSERT_EQ(Facts.TimerResolution, Tick);
  int *Flag = upload(Ints{1}, OL_ALLOC_TYPE_HOST);
  ol_symbol_handle_t Kernel = getKernel("awaitFlag");
  ASSERT_OK(olxSetQueueTiming(Queue, true));
  ASSERT_OK(launch(Kernel, Flag));
  ol_event_handle_t Short = makeEvent(Queue);
  ASSERT_OK(olSyncQueue(Queue));

  // One command's stamp grows old unread, while another takes that long.
  uint64_t OnDevice[2], OnHost[2];
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[0], &OnHost[0]));
  *Flag = 0;
  ASSERT_OK(launch(Kernel, Flag));
  ol_event_handle_t Long = makeEvent(Queue);
  std::this_thread::sleep_for(std::chrono::nanoseconds(Turn / 2 * 3));
  std::atomic_ref<int>{*Flag}.store(1);
  ASSERT_OK(olSyncQueue(Queue));
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[1], &OnHost[1]));

  auto IsNear = [](uint64_t A, uint64_t B) {
    return A - B + Slack < 2 * Slack;
  };
  olx_event_times_t Times{sizeof(Times)};
  EXPECT_PRED2(IsNear, OnDevice[1] - OnDevice[0], OnHost[1] - OnHost[0]);
  ASSERT_OK(olxGetEventTimes(Short, &Times));
  EXPECT_PRED2(IsNear, Times.End, OnDevice[0]);
  ASSERT_OK(olxGetEventTimes(Long, &Times));
  EXPECT_PRED2(IsNear, Times.Start, OnDevice[0]);
  EXPECT_PRED2(IsNear, Times.End, OnDevice[1]);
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
