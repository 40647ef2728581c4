//===- EventTest.cpp - Times, barriers, callbacks, user events ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <thread>

namespace offload::test {
namespace {

DEVICE_SUITE(EventTest, std::nullopt);
DEVICE_SUITE(TimingTest, OLX_FEATURE_TIMING);

using namespace std::chrono_literals;

/// What estimating one clock from another may be off by, in nanoseconds.
constexpr uint64_t ClockSlack = 50'000'000;

uint64_t readClock(ol_device_handle_t Device) {
  uint64_t OnDevice = 0, OnHost = 0;
  EXPECT_OK(olxGetDeviceTime(Device, &OnDevice, &OnHost));
  return OnDevice;
}

olx_event_times_t getTimes(ol_event_handle_t Event) {
  olx_event_times_t Times{sizeof(Times)};
  EXPECT_OK(olxGetEventTimes(Event, &Times));
  EXPECT_LE(Times.Submit, Times.Start);
  EXPECT_LE(Times.Start, Times.End);
  return Times;
}

/// The outcome that a callback gets, once it is called.
std::future<ol_result_t> awaitCallback(ol_event_handle_t Event) {
  using Promise = std::promise<ol_result_t>;
  auto Called = std::make_unique<Promise>();
  std::future<ol_result_t> Outcome = Called->get_future();
  EXPECT_OK(olxSetEventCallback(
      Event,
      [](ol_result_t Status, void *Raw) {
        std::unique_ptr<Promise>(static_cast<Promise *>(Raw))
            ->set_value(Status);
      },
      Called.release()));
  return Outcome;
}

TEST_P(TimingTest, TheDevicesClockKeepsPaceWithTheHosts) {
  auto Now = [] {
    return uint64_t(std::chrono::steady_clock::now().time_since_epoch() / 1ns);
  };
  uint64_t OnDevice[2], OnHost[2], Start = Now();
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[0], &OnHost[0]));
  uint64_t Asleep = Now();
  std::this_thread::sleep_for(20ms);
  uint64_t Awake = Now();
  ASSERT_OK(olxGetDeviceTime(Device, &OnDevice[1], &OnHost[1]));
  uint64_t End = Now();
  EXPECT_TRUE(Start <= OnHost[0] && OnHost[0] <= Asleep);
  EXPECT_TRUE(Awake <= OnHost[1] && OnHost[1] <= End);
  EXPECT_GE(OnDevice[1] - OnDevice[0], (Awake - Asleep) / 10 * 9);
  EXPECT_LE(OnDevice[1] - OnDevice[0], (End - Start) / 10 * 11);
}

TEST_P(TimingTest, CommandsFollowEachOtherOnTheDevicesClock) {
  constexpr size_t Count = 1 << 18;
  int *Data = upload(Ints(Count));
  Ints Back(Count);
  const int Five = 5;
  std::vector<std::function<ol_result_t()>> Commands = {
      [&] { return olMemFill(Queue, Data, 4, &Five, 4 * Count); },
      [&] { return olMemcpy(Queue, Data, Device, Data + 64, Device, 256); },
      [&] {
        return olMemcpy(Queue, Back.data(), Host, Data, Device, 4 * Count);
      },
      [&] { return olLaunchHostFunction(Queue, [](void *) {}, nullptr); },
      [] { return ol_result_t(); }};
  if (has(Device, OLX_FEATURE_SPIRV_IMAGES))
    Commands.emplace_back([&, Kernel = getKernel("add")] {
      return launch(Kernel, AddArguments{Data, 1}, items(64, 64));
    });

  ASSERT_OK(olxSetQueueTiming(Queue, true));
  uint64_t Before = readClock(Device), Last = Before;
  std::vector<ol_event_handle_t> Done;
  for (int Round = 0; Round < 2; ++Round)
    for (auto &Command : Commands) {
      ASSERT_OK(Command());
      Done.push_back(makeEvent(Queue));
    }
  for (ol_event_handle_t Event : Done) {
    olx_event_times_t Times = getTimes(Event);
    EXPECT_GE(Times.Submit + ClockSlack, Before);
    EXPECT_GE(Times.Start + ClockSlack, Last);
    EXPECT_LE(Times.End, readClock(Device) + ClockSlack);
    EXPECT_EQ(getTimes(Event).End, Times.End);
    Last = Times.End;
  }
  EXPECT_LT(getTimes(Done[0]).Start, getTimes(Done[0]).End);
  // The device times these itself, so they need no slack.
  for (size_t Next : {size_t(1), Commands.size() + 1})
    EXPECT_LE(getTimes(Done[Next - 1]).End, getTimes(Done[Next]).Start);
  if (has(Device, OLX_FEATURE_SPIRV_IMAGES))
    EXPECT_LE(getTimes(Done[Commands.size() - 1]).End,
              getTimes(Done[Commands.size()]).Start);
  EXPECT_EQ(Back[Count - 1], 5);
}

TEST_P(TimingTest, AnEventSpansTheCommandsSinceTheLastButNotAWait) {
  ol_event_handle_t User = nullptr;
  ASSERT_OK(olxCreateUserEvent(&User));
  int *Data = upload(Ints{0});
  const int One = 1;
  ASSERT_OK(olxSetQueueTiming(Queue, true));
  ASSERT_OK(olWaitEvents(Queue, &User, 1));
  ASSERT_OK(olMemFill(Queue, Data, 4, &One, 4));
  ASSERT_OK(olLaunchHostFunction(
      Queue, [](void *) { std::this_thread::sleep_for(10ms); }, nullptr));
  ASSERT_OK(olMemFill(Queue, Data, 4, &One, 4));
  ol_event_handle_t Event = makeEvent(Queue);
  std::this_thread::sleep_for(10ms);
  ASSERT_OK(olxCompleteUserEvent(User));
  ASSERT_OK(olDestroyEvent(User));
  olx_event_times_t Times = getTimes(Event);
  EXPECT_GE(Times.Start - Times.Submit, 5'000'000U);
  EXPECT_GE(Times.End - Times.Start, 5'000'000U);
}

TEST_P(TimingTest, TimesOutliveTheirQueueAndManyLaterCommands) {
  ol_queue_handle_t Own = nullptr;
  ASSERT_OK(olCreateQueue(Device, &Own));
  ASSERT_OK(olxSetQueueTiming(Own, true));
  int *Data = upload(Ints{0});
  ol_event_handle_t Ends[2];
  for (ol_event_handle_t &Event : Ends) {
    for (int I = 0; I < 600; ++I)
      ASSERT_OK(olMemFill(Own, Data, 4, &I, 4));
    Event = makeEvent(Own);
  }
  ASSERT_OK(olDestroyQueue(Own));
  EXPECT_LT(getTimes(Ends[0]).Start, getTimes(Ends[1]).Start);
  EXPECT_EQ(read(Data), 599);
}

TEST_P(TimingTest, OnlyEventsOfATimedQueueHaveTimes) {
  olx_event_times_t Times{sizeof(Times)};
  auto ExpectNone = [&](ol_queue_handle_t Of) {
    EXPECT_FAILS(olxGetEventTimes(makeEvent(Of), &Times), INVALID_EVENT,
                 "olxSetQueueTiming");
  };
  ExpectNone(Queue);
  ASSERT_OK(olxSetQueueTiming(Queue, true));
  ol_event_handle_t Timed = makeEvent(Queue);
  ASSERT_OK(olxSetQueueTiming(Queue, false));
  ExpectNone(Queue);
  EXPECT_GT(getTimes(Timed).End, 0U);

  // The runtime may hand the same queue out again.
  ol_queue_handle_t Own = nullptr;
  ASSERT_OK(olCreateQueue(Device, &Own));
  ASSERT_OK(olxSetQueueTiming(Own, true));
  ASSERT_OK(olDestroyQueue(Own));
  ExpectNone(makeQueue());
}

TEST_P(TimingTest, AReplayIsTimedAsOneCommand) {
  int *Data = upload(Ints(1 << 16));
  const int One = 1;
  olx_recording_handle_t Recording = nullptr;
  ASSERT_OK(olxSetQueueTiming(Queue, true));
  ASSERT_OK(olxBeginRecording(Queue));
  ASSERT_OK(olMemFill(Queue, Data, 4, &One, 4 << 15));
  ASSERT_OK(olMemcpy(Queue, Data + (1 << 15), Device, Data, Device, 4 << 15));
  ASSERT_OK(olxEndRecording(Queue, &Recording));
  ASSERT_OK(olxReplay(Queue, Recording));
  olx_event_times_t Times = getTimes(makeEvent(Queue));
  EXPECT_LT(Times.Start, Times.End);
  EXPECT_EQ(read(Data + (1 << 16) - 1), 1);
  ASSERT_OK(olxDestroyRecording(Recording));
}

TEST_P(EventTest, EveryDeviceHasWhatTheHostProvides) {
  for (olx_feature_t Feature : {OLX_FEATURE_EVENT_CALLBACKS,
                                OLX_FEATURE_USER_EVENTS, OLX_FEATURE_BARRIERS})
    EXPECT_TRUE(has(Device, Feature)) << Feature;
  uint64_t OnDevice = 0, OnHost = 0;
  if (!has(Device, OLX_FEATURE_TIMING)) {
    EXPECT_FAILS(olxSetQueueTiming(Queue, true), UNSUPPORTED, "timer");
    EXPECT_FAILS(olxGetDeviceTime(Device, &OnDevice, &OnHost), UNSUPPORTED);
  }
  void *Native = &OnHost;
  ol_queue_handle_t NewQueue = nullptr;
  ol_event_handle_t NewEvent = nullptr;
  if (!has(Device, OLX_FEATURE_NATIVE_HANDLES)) {
    EXPECT_FAILS(olxGetNativeEvent(makeEvent(Queue), &Native), UNSUPPORTED);
    EXPECT_FAILS(
        olxImportQueue(Device, Native, OLX_OWNERSHIP_BORROW, &NewQueue),
        UNSUPPORTED, "native handles");
    EXPECT_FAILS(
        olxImportEvent(Device, Native, OLX_OWNERSHIP_BORROW, &NewEvent),
        UNSUPPORTED, "native handles");
  }
}

TEST_P(EventTest, ABarrierJoinsQueues) {
  int *Data = upload(Ints{0, 0, 0});
  Ints Back(3);
  const int Values[] = {1, 2, 3};
  ol_queue_handle_t Others[] = {makeQueue(), makeQueue()};
  Gate Held(Others[1]);
  ol_event_handle_t Parts[2], Done = nullptr;
  for (int I = 0; I < 2; ++I) {
    ASSERT_OK(olMemFill(Others[I], Data + I, 4, &Values[I], 4));
    Parts[I] = makeEvent(Others[I]);
  }
  ASSERT_OK(olMemFill(Queue, Data + 2, 4, &Values[2], 4));
  ASSERT_OK(olxEnqueueBarrier(Queue, Parts, 2, &Done));
  ASSERT_OK(olMemcpy(Queue, Back.data(), Host, Data, Device, 12));
  EXPECT_FALSE(isComplete(Done));
  Held.open();
  ASSERT_OK(olSyncEvent(Done));
  EXPECT_TRUE(isComplete(Parts[0]) && isComplete(Parts[1]));
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(Back, (Ints{1, 2, 3}));
  ASSERT_OK(olDestroyEvent(Done));
}

TEST_P(EventTest, ABarrierWithABadEventHoldsNothingUp) {
  ol_event_handle_t List[2] = {};
  ASSERT_OK(olxCreateUserEvent(&List[0]));
  EXPECT_FAILS(olxEnqueueBarrier(Queue, List, 2, nullptr), INVALID_NULL_HANDLE,
               "Events[1]");
  EXPECT_FAILS(olxEnqueueBarrier(Queue, nullptr, 1, nullptr),
               INVALID_NULL_POINTER, "Events");
  EXPECT_OK(olxEnqueueBarrier(Queue, nullptr, 0, nullptr));
  EXPECT_TRUE(isEmpty(Queue));
  ASSERT_OK(olDestroyEvent(List[0]));
}

TEST_P(EventTest, AUserEventHoldsOnlyTheQueuesThatWaitForIt) {
  ol_event_handle_t User = nullptr;
  ASSERT_OK(olxCreateUserEvent(&User));
  int *Source = upload(Ints{1}), *Data = upload(Ints{0});
  ol_queue_handle_t Waiting = makeQueue();
  ASSERT_OK(olWaitEvents(Waiting, &User, 1));
  ASSERT_OK(olMemcpy(Waiting, Data, Device, Source, Device, 4));
  const int Two = 2;
  ASSERT_OK(olMemFill(Queue, Source, 4, &Two, 4));
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_FALSE(isComplete(User));
  EXPECT_FALSE(isEmpty(Waiting));

  std::jthread Other([&] { EXPECT_OK(olxCompleteUserEvent(User)); });
  ASSERT_OK(olSyncEvent(User));
  ASSERT_OK(olSyncQueue(Waiting));
  EXPECT_EQ(read(Data), 2);
  Other.join();
  void *Native = nullptr;
  EXPECT_FAILS(olxCompleteUserEvent(User), INVALID_EVENT, "already");
  EXPECT_FAILS(olxCompleteUserEvent(makeEvent(Queue)), INVALID_EVENT,
               "olxCreateUserEvent");
  EXPECT_FAILS(olxGetNativeEvent(User, &Native), UNSUPPORTED, "user event");
  ASSERT_OK(olDestroyEvent(User));
}

TEST_P(EventTest, DestroyingAPendingUserEventFailsWhatWaits) {
  ol_event_handle_t User = nullptr;
  ol_queue_handle_t Waiting = nullptr;
  int *Data = upload(Ints{0});
  const int One = 1;
  ASSERT_OK(olxCreateUserEvent(&User));
  ASSERT_OK(olCreateQueue(Device, &Waiting));
  ASSERT_OK(olWaitEvents(Waiting, &User, 1));
  ASSERT_OK(olMemFill(Waiting, Data, 4, &One, 4));
  std::future Direct = awaitCallback(User);
  std::future Behind = awaitCallback(makeEvent(Waiting));
  ASSERT_OK(olDestroyEvent(User));
  for (ol_result_t Result : {olSyncQueue(Waiting), Direct.get(), Behind.get()})
    EXPECT_FAILS(Result, INVALID_EVENT, "user event was destroyed");
  EXPECT_EQ(read(Data), 0);
  ASSERT_OK(olDestroyQueue(Waiting));
  EXPECT_OK(olSyncQueue(makeQueue()));
}

TEST_P(EventTest, ACallbackComesUnaidedAndSeesTheResults) {
  int *Data = upload(Ints{4});
  int Back = 0;
  ol_event_handle_t Event = nullptr;
  Gate Held(Queue);
  ASSERT_OK(olMemcpy(Queue, &Back, Host, Data, Device, 4));
  ASSERT_OK(olCreateEvent(Queue, &Event));
  std::future Outcome = awaitCallback(Event);
  ASSERT_OK(olDestroyEvent(Event));
  EXPECT_EQ(Outcome.wait_for(2ms), std::future_status::timeout);
  Held.open();
  EXPECT_OK(Outcome.get());
  EXPECT_EQ(Back, 4);
}

TEST_P(EventTest, ACallbackWaitsForNoLaterEventAndHoldsNoQueueUp) {
  ol_event_handle_t User = nullptr, Early = makeEvent(Queue);
  ASSERT_OK(olxCreateUserEvent(&User));
  ASSERT_OK(olWaitEvents(Queue, &User, 1));
  std::future Late = awaitCallback(makeEvent(Queue));

  struct Shared {
    ol_event_handle_t User;
    std::promise<void> QueueIsEmpty, Returning;
  } State{User};
  std::future Returned = State.Returning.get_future();
  ASSERT_OK(olxSetEventCallback(
      Early,
      [](ol_result_t, void *Raw) {
        auto &Own = *static_cast<Shared *>(Raw);
        EXPECT_FAILS(olSyncEvent(Own.User), INVALID_ARGUMENT, "may not wait");
        std::future Empty = Own.QueueIsEmpty.get_future();
        EXPECT_OK(olxCompleteUserEvent(Own.User));
        Empty.wait();
        std::promise(std::move(Own.Returning)).set_value();
      },
      &State));
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_OK(Late.get());
  std::promise(std::move(State.QueueIsEmpty)).set_value();
  Returned.wait();
  ASSERT_OK(olDestroyEvent(User));
}

} // namespace
} // namespace offload::test
