//===- LifetimeTest.cpp - Objects that go early, state that lingers -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <climits>
#include <functional>
#include <thread>

namespace offload::test {
namespace {

DEVICE_SUITE(LifetimeTest, OLX_FEATURE_SPIRV_IMAGES);
DEVICE_SUITE(LaunchStateTest, OLX_FEATURE_SPIRV_IMAGES);

TEST_P(LifetimeTest, WhatQueuedWorkUsesMayBeDestroyedInAnyOrder) {
  const std::string Image = readImage("StoreIds.spv");
  int Order[] = {0, 1, 2, 3};
  // Behind a host function the work is the runtime's; otherwise the driver's.
  bool Blocked = false;
  do {
    SCOPED_TRACE(testing::PrintToString(Order));
    ol_program_handle_t Program = disown(loadBytes(Image));
    ol_queue_handle_t Brief = nullptr;
    ol_event_handle_t Event = nullptr;
    void *Data = nullptr;
    Ints Back(4, -1);
    ASSERT_OK(olCreateQueue(Device, &Brief));
    ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 16, &Data));
    std::optional<Gate> Held;
    Blocked = !Blocked;
    if (Blocked)
      Held.emplace(Brief);
    ol_kernel_launch_size_args_t Sizes = items(4);
    ASSERT_OK(olLaunchKernel(Brief, Device, getKernel("store_ids", Program),
                             &Data, sizeof(Data), &Sizes));
    ASSERT_OK(olCreateEvent(Brief, &Event));
    ASSERT_OK(olWaitEvents(Queue, &Event, 1));
    ASSERT_OK(olMemcpy(Queue, Back.data(), Host, Data, Device, 16));

    const std::function<ol_result_t()> Destroy[] = {
        [&] { return olDestroyProgram(Program); },
        [&] { return olDestroyQueue(Brief); },
        [&] { return olDestroyEvent(Event); }, [&] { return olMemFree(Data); }};
    for (int Next : Order) {
      EXPECT_OK(Destroy[Next]());
      EXPECT_TRUE(Destroy[Next]()) << "destroyed twice";
    }
    int *Fresh = upload(Ints(4, 9));
    Held.reset();
    EXPECT_EQ(download(Fresh, 4), Ints(4, 9));
    EXPECT_EQ(Back, (Ints{0, 1, 2, 3}));
  } while (std::ranges::next_permutation(Order).found);
}

TEST_P(LifetimeTest, MemoryThatARunningKernelWritesIsNotHandedOutAgain) {
  ol_queue_handle_t Other = makeQueue();
  ol_symbol_handle_t Kernel = getKernel("add");
  for (ol_alloc_type_t Kind : AllKinds)
    for (uint32_t Count : {64, 1 << 19}) {
      const int New = 2;
      void *Freed = nullptr;
      ASSERT_OK(olMemAlloc(Device, Kind, 4 * Count, &Freed));
      for (int I = 0; I < 10; ++I)
        ASSERT_OK(launch(Kernel, AddArguments{static_cast<int *>(Freed), 1},
                         items(64, Count / 64)));
      ASSERT_OK(olMemFree(Freed));
      auto *Fresh = static_cast<int *>(allocateBytes(4 * Count, Kind));
      ASSERT_OK(olMemFill(Other, Fresh, 4, &New, 4 * Count));
      ASSERT_OK(olSyncQueue(Other));
      EXPECT_TRUE(download(Fresh, Count) == Ints(Count, New));
    }
}

TEST_P(LifetimeTest, AHandleMayBeDestroyedWhileAnotherThreadUsesIt) {
  const std::string Image = readImage("StoreIds.spv");
  int *Data = upload(Ints{5});
  for (int Victim = 0; Victim < 3; ++Victim) {
    ol_program_handle_t Program = disown(loadBytes(Image));
    ol_symbol_handle_t Kernel = getKernel("store_ids", Program);
    ol_queue_handle_t Brief = nullptr;
    ol_event_handle_t Event = nullptr;
    ASSERT_OK(olCreateQueue(Device, &Brief));
    ASSERT_OK(olCreateEvent(Brief, &Event));
    std::atomic<int> Rounds = 0;
    std::jthread User([&] {
      ol_kernel_launch_size_args_t Sizes = items();
      ol_result_t Result = nullptr;
      for (; !Result; ++Rounds) {
        Result = olLaunchKernel(Brief, Device, Kernel, &Data, 8, &Sizes);
        Result = Result ? Result : olSyncEvent(Event);
        Result = Result ? Result : olSyncQueue(Brief);
      }
      EXPECT_THAT(Result->Details, testing::HasSubstr("destroyed"));
      Rounds = INT_MAX;
    });
    while (Rounds < 20)
      std::this_thread::yield();
    for (int I = Victim; I < Victim + 3; ++I) {
      EXPECT_OK(I % 3 == 0   ? olDestroyProgram(Program)
                : I % 3 == 1 ? olDestroyQueue(Brief)
                             : olDestroyEvent(Event));
      if (User.joinable())
        User.join();
    }
  }
}

TEST_P(LifetimeTest, AHostFunctionMayReleaseWhatCameBeforeIt) {
  struct Objects {
    ol_program_handle_t Program;
    ol_queue_handle_t Queue;
    void *Data;
  } Own{disown(load("StoreIds.spv"))};
  Ints Back(2, -1);
  ASSERT_OK(olCreateQueue(Device, &Own.Queue));
  ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 8 << 20, &Own.Data));
  Gate Held(Own.Queue);
  ol_kernel_launch_size_args_t Sizes = items(2);
  ASSERT_OK(olLaunchKernel(Own.Queue, Device,
                           getKernel("store_ids", Own.Program), &Own.Data, 8,
                           &Sizes));
  ASSERT_OK(olMemcpy(Own.Queue, Back.data(), Host, Own.Data, Device, 8));
  ASSERT_OK(olLaunchHostFunction(
      Own.Queue,
      [](void *Raw) {
        auto &All = *static_cast<Objects *>(Raw);
        EXPECT_OK(olMemFree(All.Data));
        EXPECT_OK(olDestroyProgram(All.Program));
        EXPECT_OK(olDestroyQueue(All.Queue));
      },
      &Own));
  ol_event_handle_t Done = makeEvent(Own.Queue);
  Held.open();
  ASSERT_OK(olSyncEvent(Done));
  EXPECT_EQ(Back, (Ints{0, 1}));
}

// A driver keeps arguments, group size and local sizes in the kernel's handle.
TEST_P(LaunchStateTest, NoLaunchInheritsAnythingFromTheOneBefore) {
  ol_symbol_handle_t Kernel = getKernel("reverse");
  const ol_queue_handle_t Queues[] = {Queue, makeQueue(), nullptr};
  int *Buffers[] = {upload(Ints(16)), upload(Ints(16))};
  Ints Wanted[] = {Ints(16), Ints(16)};
  // A Gray code, there and back: each launch changes one thing, to a value that
  // an earlier launch had.
  for (unsigned I = 0; I < 64; ++I) {
    const unsigned Bits = (I ^ I >> 1) % 32, Group = Bits & 1 ? 8 : 2;
    AddArguments Arguments{Buffers[Bits >> 1 & 1], Bits & 4 ? 1 : 100};
    const unsigned Count = Bits & 8 ? 16 : 8;
    ol_kernel_launch_size_args_t Sizes =
        items(Group, Count / Group, Bits & 16 ? 1024 : 4 * Group);
    ol_queue_handle_t On = Queues[I / 5 % 3];
    if (I % 7 == 3) {
      // Nor from one that was refused.
      AddArguments Others{nullptr, -1};
      ol_kernel_launch_size_args_t Huge = items(1 << 20, 1, 4);
      EXPECT_FAILS(olLaunchKernel(On, Device, Kernel, &Others, 12, &Huge),
                   INVALID_SIZE);
    }
    // The mark shows which items were grouped.
    Ints &Model = Wanted[Bits >> 1 & 1];
    Model[I % 16] = I;
    ASSERT_OK(olMemFill(On, Arguments.Data + I % 16, 4, &I, 4));
    ASSERT_OK(olLaunchKernel(On, Device, Kernel, &Arguments, 12, &Sizes));
    for (unsigned First = 0; First < Count; First += Group)
      std::reverse(&Model[First], &Model[First] + Group);
    for (unsigned Item = 0; Item < Count; ++Item)
      Model[Item] += Arguments.Amount;
    if (On && I % 5 == 4)
      ASSERT_OK(olSyncQueue(On));
  }
  EXPECT_EQ(download(Buffers[0], 16), Wanted[0]);
  EXPECT_EQ(download(Buffers[1], 16), Wanted[1]);
}

TEST_P(LaunchStateTest, AnAddressThatComesBackIsAnArgumentLikeAnyOther) {
  ol_symbol_handle_t Kernel = getKernel("add");
  // The driver may put a new block where a freed one was.
  for (size_t Size : {64, 40 << 20})
    for (int Round = 0; Round < 3; ++Round) {
      AddArguments Arguments{nullptr, 1};
      ASSERT_OK(olMemAlloc(Device, AllKinds[Round], Size,
                           reinterpret_cast<void **>(&Arguments.Data)));
      ASSERT_OK(olMemFill(Queue, Arguments.Data, 4, &Round, 4));
      ASSERT_OK(launch(Kernel, Arguments));
      EXPECT_EQ(read(Arguments.Data), Round + 1);
      ASSERT_OK(olMemFree(Arguments.Data));
    }
}

TEST_P(LaunchStateTest, PollingSeesALaunchCompleteUnaided) {
  for (ol_alloc_type_t Kind : {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED}) {
    AddArguments Arguments{upload(Ints{0}, Kind), 1};
    ASSERT_OK(launch(getKernel("add"), Arguments));
    while (!isEmpty(Queue))
      std::this_thread::yield();
    EXPECT_EQ(*Arguments.Data, 1);
    ASSERT_OK(launch(getKernel("add"), Arguments));
    for (ol_event_handle_t Event = makeEvent(Queue); !isComplete(Event);)
      std::this_thread::yield();
    EXPECT_EQ(*Arguments.Data, 2);
  }
}

} // namespace
} // namespace offload::test
