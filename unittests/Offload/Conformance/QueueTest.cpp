//===- QueueTest.cpp - Order, events, host functions ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <thread>

namespace offload::test {
namespace {

DEVICE_SUITE(QueueTest, std::nullopt);

constexpr int One = 1, Two = 2;

TEST_P(QueueTest, QueuesAndEventsKnowWhereTheyBelong) {
  ol_device_handle_t Owner = nullptr;
  ol_queue_handle_t Source = nullptr;
  size_t Size = 0;
  ol_event_handle_t Event = makeEvent(Queue);
  ASSERT_OK(olGetQueueInfo(Queue, OL_QUEUE_INFO_DEVICE, 8, &Owner));
  ASSERT_OK(olGetEventInfo(Event, OL_EVENT_INFO_QUEUE, 8, &Source));
  EXPECT_EQ(Owner, Device);
  EXPECT_EQ(Source, Queue);
  ASSERT_OK(olGetQueueInfoSize(Queue, OL_QUEUE_INFO_EMPTY, &Size));
  EXPECT_EQ(Size, sizeof(bool));
  EXPECT_FAILS(olGetEventInfoSize(Event, OL_EVENT_INFO_LAST, &Size),
               INVALID_ENUMERATION);
  EXPECT_TRUE(isEmpty(Queue));
  EXPECT_TRUE(isComplete(Event));
}

TEST_P(QueueTest, PollingSeesCompletionUnaided) {
  int *Data = upload(Ints{1});
  int Back = 0;
  ASSERT_OK(olMemcpy(Queue, &Back, Host, Data, Device, 4));
  while (!isEmpty(Queue))
    std::this_thread::yield();
  EXPECT_EQ(Back, 1);

  ASSERT_OK(olMemFill(Queue, Data, 4, &Two, 4));
  ASSERT_OK(olMemcpy(Queue, &Back, Host, Data, Device, 4));
  ol_event_handle_t Event = makeEvent(Queue);
  while (!isComplete(Event))
    std::this_thread::yield();
  EXPECT_EQ(Back, 2);
}

TEST_P(QueueTest, ASecondSyncReturns) {
  int *Data = upload(Ints{0});
  ASSERT_OK(olMemcpy(Queue, Data, Device, &One, Host, 4));
  ASSERT_OK(olSyncQueue(Queue));
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(read(Data), 1);
}

TEST_P(QueueTest, AnEventCoversOnlyEarlierWorkAndItsReadBackLands) {
  int *Data = upload(Ints{1});
  int Back = 0;
  ASSERT_OK(olMemcpy(Queue, &Back, Host, Data, Device, 4));
  ol_event_handle_t Before = makeEvent(Queue);
  Gate Held(Queue);
  ol_event_handle_t After = makeEvent(Queue);
  ASSERT_OK(olSyncEvent(Before));
  EXPECT_EQ(Back, 1);
  EXPECT_FALSE(isComplete(After));
  EXPECT_FALSE(isEmpty(Queue));
  Held.open();
  ASSERT_OK(olSyncEvent(After));
  EXPECT_TRUE(isComplete(After));
}

TEST_P(QueueTest, HostFunctionsRunBetweenTheirNeighbours) {
  int *Shared = upload(Ints{0}, OL_ALLOC_TYPE_HOST), *Data = upload(Ints{1});
  for (int Round = 0; Round < 20; ++Round) {
    ASSERT_OK(olMemcpy(Queue, Shared, Host, Data, Device, 4));
    ASSERT_OK(olLaunchHostFunction(
        Queue, [](void *Value) { *static_cast<int *>(Value) *= 2; }, Shared));
    ASSERT_OK(olMemcpy(Queue, Data, Device, Shared, Host, 4));
  }
  EXPECT_EQ(read(Data), 1 << 20);
}

TEST_P(QueueTest, AHostFunctionThatWaitsGetsAnError) {
  struct Call {
    ol_queue_handle_t Queue;
    ol_result_t Sync, ShutDown;
  } Made{Queue};
  ASSERT_OK(olLaunchHostFunction(
      Queue,
      [](void *Raw) {
        auto &Own = *static_cast<Call *>(Raw);
        Own.Sync = olSyncQueue(Own.Queue);
        Own.ShutDown = olShutDown();
      },
      &Made));
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_FAILS(Made.Sync, INVALID_ARGUMENT, "host function");
  EXPECT_FAILS(Made.ShutDown, INVALID_ARGUMENT, "host function");
}

TEST_P(QueueTest, AQueueWaitsForAnEventOfAnyDevice) {
  for (ol_device_handle_t Other : listDevices())
    for (bool Blocked : {false, true}) {
      Session There;
      There.enter(Other);
      int *Data = upload(Ints(1 << 18));
      Ints Back(1 << 18);
      std::optional<Gate> Held;
      if (Blocked)
        Held.emplace(Queue);
      ASSERT_OK(olMemFill(Queue, Data, 4, &Two, 1 << 20));
      ol_event_handle_t Events[] = {There.makeEvent(There.Queue),
                                    makeEvent(Queue)};
      ASSERT_OK(olWaitEvents(There.Queue, Events, 2));
      ASSERT_OK(
          olMemcpy(There.Queue, Back.data(), Host, Data, Device, 1 << 20));
      EXPECT_FALSE(Blocked && isEmpty(There.Queue));
      Held.reset();
      There.leave();
      EXPECT_EQ(Back.back(), 2);
    }
}

TEST_P(QueueTest, ABadEventInTheListIsNamed) {
  ol_event_handle_t Events[] = {makeEvent(Queue), nullptr};
  EXPECT_FAILS(olWaitEvents(Queue, Events, 2), INVALID_NULL_HANDLE,
               "Events[1]");
  EXPECT_OK(olWaitEvents(Queue, Events, 0));
}

TEST_P(QueueTest, EventOutlivesItsQueue) {
  int *Data = upload(Ints{0});
  ol_queue_handle_t Brief = nullptr;
  ASSERT_OK(olCreateQueue(Device, &Brief));
  Gate Held(Brief);
  ASSERT_OK(olMemFill(Brief, Data, 4, &Two, 4));
  ol_event_handle_t Event = makeEvent(Brief);
  ASSERT_OK(olDestroyQueue(Brief));
  Held.open();
  ASSERT_OK(olSyncEvent(Event));
  EXPECT_EQ(read(Data), 2);
}

TEST_P(QueueTest, TwoQueuesTakeTurnsThroughThousandsOfEvents) {
  constexpr int Rounds = 5000;
  Ints Start(Rounds + 1, 0);
  Start[0] = 9;
  int *Data = upload(Start);
  ol_queue_handle_t Pair[] = {makeQueue(), Queue};
  for (int I = 0; I < Rounds; ++I) {
    ol_event_handle_t Event = nullptr;
    ASSERT_OK(olMemcpy(Pair[I % 2], Data + I + 1, Device, Data + I, Device, 4));
    ASSERT_OK(olCreateEvent(Pair[I % 2], &Event));
    ASSERT_OK(olWaitEvents(Pair[1 - I % 2], &Event, 1));
    ASSERT_OK(olDestroyEvent(Event));
  }
  EXPECT_EQ(read(Data + Rounds), 9);
}

TEST_P(QueueTest, ThreadsAllocateCopyAndDestroyAtOnce) {
  std::vector<std::jthread> Threads(8);
  for (int Thread = 0; Thread < 8; ++Thread)
    Threads[Thread] = std::jthread([&, Thread] {
      for (int Round = 0; Round < 40; ++Round) {
        int Value = Thread * 1000 + Round, Back = -1;
        void *Ptr = nullptr;
        ol_queue_handle_t Own = nullptr;
        ol_event_handle_t Event = nullptr;
        ASSERT_OK(olCreateQueue(Device, &Own));
        ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE,
                             Round % 8 ? 64 : 2 << 20, &Ptr));
        ASSERT_OK(olMemcpy(Own, Ptr, Device, &Value, Host, 4));
        if (Round % 3 == 0)
          Gate Passing(Own);
        ASSERT_OK(olMemcpy(Own, &Back, Host, Ptr, Device, 4));
        ASSERT_OK(olCreateEvent(Own, &Event));
        ASSERT_OK(olMemFree(Ptr));
        ASSERT_OK(olDestroyQueue(Own));
        ASSERT_OK(olSyncEvent(Event));
        ASSERT_OK(olDestroyEvent(Event));
        ASSERT_EQ(Back, Value);
      }
    });
}

} // namespace
} // namespace offload::test
